// What Debian's libstdc++ expects of glibc, and musl lacks.
#include <locale.h>
#include <sys/random.h>
#include <time.h>

char __libc_single_threaded = 0;

unsigned arc4random(void) {
  unsigned value;
  getrandom(&value, sizeof value, 0);
  return value;
}

size_t __strftime_l(char *out, size_t size, const char *format, const struct tm *time, locale_t locale) {
  return strftime_l(out, size, format, time, locale);
}

// "Not found". Only a C++ exception asks, and it then aborts the program.
int _dl_find_object(void *address, void *result) { return -1; }

// The destructors of thread-local objects are not run.
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) { return 0; }
