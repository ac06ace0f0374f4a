exports_files(["task_counter.c"])
