#include <stdint.h>

typedef int32_t describe(void *descriptor);

// With these defined, the linker takes nothing from the generators' archives.
int32_t duckdb_extension_tpch_describe(void *descriptor) { return 1; }
int32_t duckdb_extension_tpcds_describe(void *descriptor) { return 1; }

int32_t __real_duckdb_register_static_extension(describe *extension);

// They must not be registered, since an extension that fails keeps every database from opening.
int32_t __wrap_duckdb_register_static_extension(describe *extension) {
  if (extension == duckdb_extension_tpch_describe || extension == duckdb_extension_tpcds_describe) {
    return 0;
  }
  return __real_duckdb_register_static_extension(extension);
}
