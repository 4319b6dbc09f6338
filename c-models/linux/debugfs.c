/* Files in debugfs (fs/debugfs/inode.c and file.c). Folders are not modelled, so any removal removes all files. The core
   removes a device's own folder when it is unbound. */
struct debug_file { const struct file_operations *operations; void *data; };

static char all_files;

static void serve_file(void *service, void *record) {
  struct debug_file *file = record;
  while (__cverify_next_call(service, 1)) __cverify_use_file_once(file->operations, file->data);
  __cverify_leave_service(service, file);
}

void __cverify_add_debug_file(const struct file_operations *operations, void *data) {
  if (!operations) return;
  struct __cverify_service *service = __cverify_new_service(&all_files, 0, 0);
  struct debug_file *file = cverify_zeroed(sizeof *file);
  file->operations = operations;
  file->data = data;
  __cverify_start_service(service, 1, 1);
  __cverify_spawn(serve_file, service, file);
  __cverify_manage_service(cverify_device(), service);
}

void __cverify_remove_debug_files(void) { __cverify_unregister(&all_files); }
