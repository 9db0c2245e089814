#include "trace/base/input.h"
#include "trace/base/map.h"
#include "trace/base/output.h"
#include "trace/recording/recording.h"

#include <errno.h>
#include <sys/stat.h>
#include <xxhash.h>
#include <zstd.h>

/* No block of zstd holds more than 128 KiB, or takes fewer than 4 bytes. */
enum { GREATEST_RATIO = 1 << 15 };

static struct path blob_path(const char *folder, const struct blob *blob)
{
    return path_in(folder, brief("blobs/%s.zst", blob->hash).text);
}

static struct brief hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return brief("%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64, (uint64_t)hash.low64);
}

/* A link could lead out of the folder, and a pipe could block for ever. */
static bool open_blob(struct task *task, const char *folder, const struct blob *blob, struct input *packed)
{
    struct stat inner, file;
    if (lstat(path_in(folder, "blobs").text, &inner) != 0 || lstat(blob_path(folder, blob).text, &file) != 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "%s: copy the whole folder, or record again",
                         errno == ENOENT ? "the blob is missing" : strerror(errno));
    if (!S_ISDIR(inner.st_mode) || !S_ISREG(file.st_mode))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "a blob must be a plain file inside the recording, not a link");
    return input_open(task, blob_path(folder, blob).text, packed);
}

static uint8_t *unpack(struct task *task, const struct input *packed, uint64_t size, const char *hash)
{
    uint8_t *bytes = size / GREATEST_RATIO <= packed->size ? allocate_dense(task, size + 1, 1) : NULL;
    size_t length = bytes ? ZSTD_decompress(bytes, size, packed->bytes, packed->size) : 0;
    if (!bytes || length != size)
        task_fail(task, GPUTRACE_E_CORRUPT,
                  "it does not hold the %s bytes that the manifest says: one of the two is damaged",
                  brief_count(size).text);
    else if (strcmp(hash_of(bytes, size).text, hash) != 0)
        task_fail(task, GPUTRACE_E_CORRUPT, "its contents do not match its hash: it is damaged");
    if (task_running(task))
        return bytes;
    free(bytes);
    return NULL;
}

bool blob_load(struct task *task, const char *folder, uint64_t size, struct blob *blob)
{
    struct input packed = {0};
    if (!*blob->hash || blob->bytes || !task_running(task))
        return task_running(task);
    blob->bytes = open_blob(task, folder, blob, &packed) ? unpack(task, &packed, size, blob->hash) : NULL;
    input_close(&packed);
    return blob->bytes || task_blame(task, blob_path(folder, blob).text);
}

/* A job's blobs are numbered from 0, which is its SPIR-V. NULL after the last. */
static struct blob *nth_blob(const struct job *job, size_t n, uint64_t *size)
{
    if (n > 2 * job->regions.count)
        return NULL;
    *size = n ? job->regions.items[(n - 1) / 2].size : job->spirv_size;
    return n ? &job->regions.items[(n - 1) / 2].at[(n - 1) % 2] : (struct blob *)&job->spirv;
}

bool job_load(struct task *task, const char *folder, struct job *job)
{
    struct blob *blob;
    uint64_t size;
    for (size_t n = 0; (blob = nth_blob(job, n, &size)); n++)
        blob_load(task, folder, size, blob);
    return task_running(task);
}

void job_unload(struct job *job)
{
    struct blob *blob;
    for (size_t n = 0; (blob = nth_blob(job, n, &(uint64_t){0})); n++) {
        free((void *)blob->bytes);
        blob->bytes = NULL;
    }
}

bool job_store(struct task *task, const char *folder, struct job *job)
{
    struct blob *blob;
    uint64_t size;
    for (size_t n = 0; task_running(task) && (blob = nth_blob(job, n, &size)); n++) {
        if (!blob->bytes)
            continue;
        memcpy(blob->hash, hash_of(blob->bytes, size).text, sizeof blob->hash);
        if (stat(blob_path(folder, blob).text, &(struct stat){0}) != 0)
            write_file(task, blob_path(folder, blob).text, blob->bytes, size);
    }
    return task_running(task);
}

uint64_t job_bytes_on_disk(struct task *task, const char *folder, const struct job *job, struct map *seen)
{
    const struct blob *blob;
    struct stat status;
    uint64_t total = 0;
    for (size_t n = 0; (blob = nth_blob(job, n, &(uint64_t){0})); n++) {
        if (!*blob->hash || map_get(seen, string_key(blob->hash)) != MAP_ABSENT)
            continue;
        if (lstat(blob_path(folder, blob).text, &status) == 0)
            total += (uint64_t)status.st_size;
        else if (task_running(task) && !open_blob(task, folder, blob, &(struct input){0}))
            task_blame(task, blob_path(folder, blob).text);
        map_put(task, seen, string_key(blob->hash), 0);
    }
    return total;
}
