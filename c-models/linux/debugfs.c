/* Files in debugfs (fs/debugfs/inode.c and file.c). Folders are not modelled, so any removal removes all files, and so does
   unbinding. Nothing is proved unless the removal names the one folder that has them all, or the only file. */
struct debug_file { const struct file_operations *operations; void *data; };

static char all_files;
static const void *only_file, *only_folder;
static _Atomic _Bool has_files;

static void serve_file(void *service, void *record) {
  struct debug_file *file = record;
  while (__cverify_next_call(service, 1)) __cverify_use_file_once(file->operations, file->data);
  if (has_files && cverify_maybe()) __cverify_unsupported("whether a file in debugfs outlasts a removal that does not name its folder");
  __cverify_leave_service(service, file);
}

void __cverify_add_debug_file(const struct file_operations *operations, void *data, void *entry, void *folder) {
  if (!operations || __cverify_is_error(folder)) return;
  struct __cverify_service *service = __cverify_new_service(&all_files, 0, 0);
  struct debug_file *file = cverify_zeroed(sizeof *file);
  file->operations = operations;
  file->data = data;
  __VERIFIER_atomic_begin();
  only_file = has_files ? 0 : entry;
  only_folder = !has_files || only_folder == folder ? folder : 0;
  has_files = 1;
  __VERIFIER_atomic_end();
  __cverify_start_service(service, 2, 1);
  __cverify_spawn(serve_file, service, file);
  __cverify_spawn(serve_file, service, file);
  __cverify_manage_service(cverify_device(), service);
}

void __cverify_remove_debug_files(const void *entry) {
  __VERIFIER_atomic_begin();
  if (entry && (entry == only_folder || entry == only_file)) has_files = 0;
  __VERIFIER_atomic_end();
  __cverify_unregister(&all_files);
}
