/*
 * A stand-in for the calls that mendcode makes to macOS's libSystem, answered from Linux's /proc. It follows Apple's
 * published declarations, and proves nothing about macOS itself.
 *
 *   STAND_IN_LOG       a file that gets a line for each full flush
 *   STAND_IN_REFUSES   the process table cannot be read, and the disk has no full flush
 */
#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct proc_bsdinfo {
  uint32_t flags, status, exit_status, pid, parent;
  uint32_t user, group, real_user, real_group, saved_user, saved_group, reserved;
  char command[16], name[32];
  uint32_t files, process_group, job_control, terminal, terminal_group;
  int32_t nice;
  uint64_t start_seconds, start_microseconds;
};

static size_t read_proc(int pid, const char *name, char *into, size_t room) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  FILE *file = fopen(path, "r");
  if (!file) return 0;
  size_t size = fread(into, 1, room, file);
  fclose(file);
  return size;
}

static uint64_t boot_seconds(void) {
  char line[256];
  unsigned long seconds = 0;
  FILE *file = fopen("/proc/stat", "r");
  while (fgets(line, sizeof line, file) && sscanf(line, "btime %lu", &seconds) != 1) continue;
  fclose(file);
  return seconds;
}

static int describe(int pid, uint64_t with_zombies, struct proc_bsdinfo *info) {
  char text[1024] = "", state;
  unsigned long ticks;
  if (!read_proc(pid, "stat", text, sizeof text - 1)) return 0;
  sscanf(strrchr(text, ')') + 2, "%c %u %u %*d %*d %u %*u %*u %*u %*u %*u %*u %*u %*d %*d %*d %*d %*d %*d %lu", &state,
         &info->parent, &info->process_group, &info->terminal_group, &ticks);
  if (state == 'Z' && !with_zombies) return 0;
  info->pid = pid;
  info->status = state == 'Z' ? 5 : state == 'T' ? 4 : 2;
  info->start_seconds = boot_seconds() + ticks / 100;
  info->start_microseconds = ticks % 100 * 10000;
  return sizeof *info;
}

/* Process 1 stands for those of other users. */
int proc_pidinfo(int pid, int flavor, uint64_t with_zombies, struct proc_bsdinfo *info, int room) {
  if (getenv("STAND_IN_REFUSES") || pid == 1 || flavor != 3 || room < (int)sizeof *info) return 0;
  return describe(pid, with_zombies, info);
}

int proc_listallpids(int *pids, int room) {
  int count = 0;
  DIR *folder = opendir("/proc");
  for (struct dirent *entry; (entry = readdir(folder)) && (count + 1) * (int)sizeof(int) <= room;)
    if (atoi(entry->d_name) > 0) pids[count++] = atoi(entry->d_name);
  closedir(folder);
  return count;
}

/* KERN_PROC_PID and KERN_PROCARGS2. As macOS does for its own programs, it hides the variables of `sleep`. */
int sysctl(int *name, unsigned length, char *into, size_t *size, void *new_value, size_t new_size) {
  static const char program[] = "/the/program\0\0\0";
  struct proc_bsdinfo info;
  if (length == 4 && name[0] == 1 && name[1] == 14 && name[2] == 1) {
    *size = describe(name[3], 1, &info) ? 648 : 0;
    memcpy(into, &info.start_seconds, sizeof info.start_seconds);
    return 0;
  }
  if (length != 3 || name[0] != 1 || name[1] != 49 || new_value || new_size) return -1;
  char *arguments = into + sizeof(int) + sizeof program;
  size_t bytes = read_proc(name[2], "cmdline", arguments, *size / 2);
  if (!bytes) return -1;
  int count = 0;
  for (size_t at = 0; at < bytes; at++) count += arguments[at] == 0;
  memcpy(into, &count, sizeof count);
  memcpy(into + sizeof count, program, sizeof program);
  if (strcmp(arguments, "sleep")) bytes += read_proc(name[2], "environ", arguments + bytes, *size / 4);
  *size = arguments + bytes - into;
  return 0;
}

int flock(int fd, int operation) { return syscall(SYS_flock, fd, operation); }

int fcntl(int fd, int command) {
  if (command != 51 || getenv("STAND_IN_REFUSES")) return -1;
  FILE *log = getenv("STAND_IN_LOG") ? fopen(getenv("STAND_IN_LOG"), "a") : NULL;
  if (log) {
    fputs("F_FULLFSYNC\n", log);
    fclose(log);
  }
  return fsync(fd);
}
