# Each mock is a layer with a manifest beside it. To turn one on:
#     VK_ADD_LAYER_PATH=$BUILD/tests/mocks VK_INSTANCE_LAYERS=VK_LAYER_TEST_discrete_gpu

MOCKS := $(patsubst tests/mocks/%.c,$(BUILD)/tests/mocks/%.json,$(filter-out %/layer_chain.c,$(wildcard tests/mocks/*.c)))

$(MOCKS:.json=.so): $(BUILD)/tests/mocks/%.so: $(call objects,tests/mocks/%.c tests/mocks/layer_chain.c)
	$(call link,-shared)

$(MOCKS): $(BUILD)/tests/mocks/%.json: $(BUILD)/tests/mocks/%.so
	@echo '{"file_format_version": "1.1.2", "layer": {"name": "VK_LAYER_TEST_$*", "type": "GLOBAL",' \
	    '"library_path": "./$*.so", "api_version": "1.4.0", "implementation_version": "1", "description": "a mock"}}' > $@
