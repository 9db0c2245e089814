/* Reads and writes blobs/HASH.zst. The hash is XXH3's, of 128 bits. A recording may come from anyone, so a
 * blob is checked against its size and its hash, and no link is followed. */
#include "trace/recording/blobs.h"

#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

/* No block of zstd holds more than 128 KiB, or takes fewer than 4 bytes. */
enum { GREATEST_RATIO = 1 << 15 };

static struct path blob_path(const char *folder, const struct blob *blob)
{
    return path_in(folder, brief(BLOB_FOLDER "/%s.zst", blob->hash).text);
}

static struct brief hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return brief("%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64, (uint64_t)hash.low64);
}

/* Removes only files that are named like blobs. */
static void remove_blobs(const char *blob_folder)
{
    DIR *listing = opendir(blob_folder);
    if (!listing)
        return;
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing))
        if (strspn(item->d_name, "0123456789abcdef") == HASH_DIGITS)
            unlinkat(dirfd(listing), item->d_name, 0);
    closedir(listing);
}

bool blobs_reset(struct task *task, const char *folder)
{
    struct path blobs = path_in(folder, BLOB_FOLDER);
    struct stat status;
    if (lstat(blobs.text, &status) == 0 && S_ISDIR(status.st_mode))
        remove_blobs(blobs.text);
    else if (mkdir(blobs.text, 0777) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s", blobs.text, strerror(errno));
    return true;
}

/* ---- One blob ---- */

/* A link could lead out of the folder, and a pipe could block for ever. */
static bool check_blob_file(struct task *task, const char *folder, const struct blob *blob)
{
    struct stat blobs, file;
    if (lstat(path_in(folder, BLOB_FOLDER).text, &blobs) != 0 ||
        lstat(blob_path(folder, blob).text, &file) != 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "%s: copy the whole folder, or record again",
                         errno == ENOENT ? "the blob is missing" : strerror(errno));
    if (!S_ISDIR(blobs.st_mode) || !S_ISREG(file.st_mode))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "a blob must be a plain file inside the recording, not a link");
    return true;
}

static bool fail_size(struct task *task, uint64_t size)
{
    return task_fail(task, GPUTRACE_E_CORRUPT,
                     "it does not hold the %s bytes that the manifest says: one of the two is damaged",
                     brief_count(size).text);
}

/* Returns the bytes for the caller to free. */
static uint8_t *decompress(struct task *task, const struct input *packed, uint64_t size, const char *hash)
{
    if (size / GREATEST_RATIO > packed->size) {
        fail_size(task, size);
        return NULL;
    }
    uint8_t *bytes = allocate_dense(task, size + 1, 1);
    if (!bytes)
        return NULL;

    if (ZSTD_decompress(bytes, size, packed->bytes, packed->size) != size)
        fail_size(task, size);
    else if (strcmp(hash_of(bytes, size).text, hash) != 0)
        task_fail(task, GPUTRACE_E_CORRUPT, "its contents do not match its hash: it is damaged");
    if (task_running(task))
        return bytes;
    free(bytes);
    return NULL;
}

bool blob_load(struct task *task, const char *folder, uint64_t size, struct blob *blob)
{
    if (!task_running(task))
        return false;
    if (!*blob->hash || blob->bytes)
        return true;

    struct path path = blob_path(folder, blob);
    struct input packed = {0};
    if (check_blob_file(task, folder, blob) && input_open(task, path.text, &packed))
        blob->bytes = decompress(task, &packed, size, blob->hash);
    input_close(&packed);
    if (!blob->bytes)
        return task_blame(task, path.text);
    return true;
}

/* ---- A job's blobs ---- */

struct sized_blob {
    struct blob *blob;
    uint64_t size;
};

static size_t blob_count(const struct job *job)
{
    return 1 + MOMENTS * job->regions.count;
}

/* The first is the job's SPIR-V. Then come each region's, before and after. */
static struct sized_blob nth_blob(const struct job *job, size_t n)
{
    assert(n < blob_count(job));
    if (n == 0)
        return (struct sized_blob){.blob = (struct blob *)&job->spirv, .size = job->spirv_size};
    struct region *region = &job->regions.items[(n - 1) / MOMENTS];
    return (struct sized_blob){.blob = &region->at[(n - 1) % MOMENTS], .size = region->size};
}

bool job_load(struct task *task, const char *folder, struct job *job)
{
    for (size_t n = 0; n < blob_count(job); n++) {
        struct sized_blob each = nth_blob(job, n);
        if (!blob_load(task, folder, each.size, each.blob))
            return false;
    }
    return task_running(task);
}

void job_unload(struct job *job)
{
    for (size_t n = 0; n < blob_count(job); n++) {
        struct blob *blob = nth_blob(job, n).blob;
        free((void *)blob->bytes);
        blob->bytes = NULL;
    }
}

void blob_set_hash(struct blob *blob, uint64_t size)
{
    memcpy(blob->hash, hash_of(blob->bytes, size).text, sizeof blob->hash);
}

static void store_blob(struct task *task, const char *folder, uint64_t size, struct blob *blob)
{
    if (!*blob->hash)
        blob_set_hash(blob, size);
    struct path path = blob_path(folder, blob);
    struct stat status;
    if (lstat(path.text, &status) == 0)
        return;

    /* Unless it is told the size, zstd prepares megabytes of tables for the smallest blob. */
    struct output output;
    if (output_open(task, path.text, &output)) {
        ZSTD_CCtx_setPledgedSrcSize(output.compressor, size);
        output_write(&output, blob->bytes, size);
    }
    output_close(&output);
}

bool job_store(struct task *task, const char *folder, struct job *job)
{
    for (size_t n = 0; n < blob_count(job) && task_running(task); n++) {
        struct sized_blob each = nth_blob(job, n);
        if (each.blob->bytes)
            store_blob(task, folder, each.size, each.blob);
    }
    return task_running(task);
}

uint64_t job_bytes_on_disk(struct task *task, const char *folder, const struct job *job, struct map *seen)
{
    uint64_t total = 0;
    for (size_t n = 0; n < blob_count(job); n++) {
        const struct blob *blob = nth_blob(job, n).blob;
        if (!*blob->hash || map_get(seen, string_key(blob->hash)) != MAP_ABSENT)
            continue;

        struct path path = blob_path(folder, blob);
        struct stat status;
        if (lstat(path.text, &status) == 0)
            total += (uint64_t)status.st_size;
        else if (task_running(task) && !check_blob_file(task, folder, blob))
            task_blame(task, path.text);
        map_put(task, seen, string_key(blob->hash), 0);
    }
    return total;
}
