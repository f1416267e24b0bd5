// Usage: folding-disk STORE MOUNTPOINT
// A FUSE disk that treats names as APFS does by default: it keeps the spelling that a name was made with, and finds it
// again in any case and Unicode form. Its files lie in the folder STORE.
#define FUSE_USE_VERSION 31
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fuse.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

#define RESULT(call) ((call) < 0 ? -errno : 0)
#define FOUND(path) find((path), (char[PATH_MAX]){0})

static char store[PATH_MAX];

// A name that is not UTF-8 stands for itself.
static char *folded(const char *name) {
  utf8proc_uint8_t *text;
  utf8proc_option_t how = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD;
  return utf8proc_map((const utf8proc_uint8_t *)name, 0, &text, how) < 0 ? strdup(name) : (char *)text;
}

// Adds to `place`, a folder in the store, the name that it has for `name`. If it has none, adds `name` itself.
static void descend(char *place, const char *name) {
  size_t length = strlen(place);
  struct stat unused;
  snprintf(place + length, PATH_MAX - length, "/%s", name);
  if (lstat(place, &unused) == 0) return;
  place[length] = 0;
  DIR *folder = opendir(place);
  char *wanted = folded(name);
  struct dirent *entry;
  while (folder && (entry = readdir(folder))) {
    char *candidate = folded(entry->d_name);
    int matches = strcmp(candidate, wanted) == 0;
    free(candidate);
    if (!matches) continue;
    name = entry->d_name;
    break;
  }
  snprintf(place + length, PATH_MAX - length, "/%s", name);
  free(wanted);
  if (folder) closedir(folder);
}

static char *find(const char *path, char *place) {
  char *names = strdupa(path);
  strcpy(place, store);
  for (char *name; (name = strsep(&names, "/"));)
    if (*name) descend(place, name);
  return place;
}

// The kernel may remember nothing, since it takes two spellings for two files.
static void *start(struct fuse_conn_info *connection, struct fuse_config *config) {
  config->use_ino = config->hard_remove = 1;
  config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
  return NULL;
}

static int describe(const char *path, struct stat *out, struct fuse_file_info *file) {
  return RESULT(file ? fstat(file->fh, out) : lstat(FOUND(path), out));
}

static int list(const char *path, void *out, fuse_fill_dir_t add, off_t from, struct fuse_file_info *file,
                enum fuse_readdir_flags flags) {
  DIR *folder = opendir(FOUND(path));
  if (!folder) return -errno;
  for (struct dirent *entry; (entry = readdir(folder));)
    add(out, entry->d_name, &(struct stat){.st_ino = entry->d_ino, .st_mode = DTTOIF(entry->d_type)}, 0, 0);
  return RESULT(closedir(folder));
}

// The new name gets the spelling that is asked for, also where it replaces a file or only respells one.
static int move(const char *from, const char *to, unsigned flags) {
  if (flags) return -EINVAL;
  char *replaced = FOUND(to);
  char spelt[PATH_MAX];
  snprintf(spelt, PATH_MAX, "%.*s%s", (int)(strrchr(replaced, '/') - replaced), replaced, strrchr(to, '/'));
  if (rename(FOUND(from), replaced) < 0) return -errno;
  return RESULT(rename(replaced, spelt));
}

static int make_file(const char *path, mode_t mode, struct fuse_file_info *file) {
  int fd = open(FOUND(path), file->flags, mode);
  file->fh = fd;
  return RESULT(fd);
}

static int open_file(const char *path, struct fuse_file_info *file) { return make_file(path, 0, file); }

static int read_file(const char *path, char *out, size_t size, off_t at, struct fuse_file_info *file) {
  ssize_t count = pread(file->fh, out, size, at);
  return count < 0 ? -errno : count;
}

static int write_file(const char *path, const char *data, size_t size, off_t at, struct fuse_file_info *file) {
  ssize_t count = pwrite(file->fh, data, size, at);
  return count < 0 ? -errno : count;
}

static int read_link(const char *path, char *out, size_t size) {
  ssize_t count = readlink(FOUND(path), out, size - 1);
  if (count >= 0) out[count] = 0;
  return RESULT(count);
}

static int cut(const char *path, off_t size, struct fuse_file_info *file) {
  return RESULT(file ? ftruncate(file->fh, size) : truncate(FOUND(path), size));
}

static int set_mode(const char *path, mode_t mode, struct fuse_file_info *file) {
  return RESULT(file ? fchmod(file->fh, mode) : chmod(FOUND(path), mode));
}

static int set_owner(const char *path, uid_t user, gid_t group, struct fuse_file_info *file) {
  return RESULT(lchown(FOUND(path), user, group));
}

static int set_times(const char *path, const struct timespec times[2], struct fuse_file_info *file) {
  return RESULT(utimensat(AT_FDCWD, FOUND(path), times, AT_SYMLINK_NOFOLLOW));
}

static int close_file(const char *path, struct fuse_file_info *file) { return RESULT(close(file->fh)); }
static int make_folder(const char *path, mode_t mode) { return RESULT(mkdir(FOUND(path), mode)); }
static int make_link(const char *target, const char *path) { return RESULT(symlink(target, FOUND(path))); }
static int make_hard_link(const char *from, const char *to) { return RESULT(link(FOUND(from), FOUND(to))); }
static int remove_file(const char *path) { return RESULT(unlink(FOUND(path))); }
static int remove_folder(const char *path) { return RESULT(rmdir(FOUND(path))); }
static int measure(const char *path, struct statvfs *out) { return RESULT(statvfs(store, out)); }

static const struct fuse_operations operations = {
    .init = start,         .getattr = describe,    .readdir = list,      .rename = move,
    .create = make_file,   .open = open_file,      .read = read_file,    .write = write_file,
    .readlink = read_link, .truncate = cut,        .chmod = set_mode,    .chown = set_owner,
    .utimens = set_times,  .release = close_file,  .mkdir = make_folder, .symlink = make_link,
    .link = make_hard_link, .unlink = remove_file, .rmdir = remove_folder, .statfs = measure,
};

int main(int count, char **words) {
  if (count != 3 || !realpath(words[1], store)) return 2;
  umask(0);
  words[1] = words[2];
  return fuse_main(2, words, &operations, NULL);
}
