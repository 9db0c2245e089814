// For IREE: the softmax of each row of a product.
func.func @main(%x: tensor<16x64xf32>, %w: tensor<64x64xf32>) -> tensor<16x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x64xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x64xf32>) -> tensor<16x64xf32>
  %product = linalg.matmul ins(%x, %w : tensor<16x64xf32>, tensor<64x64xf32>)
                           outs(%start : tensor<16x64xf32>) -> tensor<16x64xf32>
  %result = linalg.softmax dimension(1) ins(%product : tensor<16x64xf32>)
                           outs(%empty : tensor<16x64xf32>) -> tensor<16x64xf32>
  return %result : tensor<16x64xf32>
}
