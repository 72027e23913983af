#include "host.h"

#include <stdarg.h>
#include <string.h>

typedef enum method {
  NEXT_STREAM,
  READ,
  REPORT_DAMAGE,
  CLOSE,
  READ_FILE,
  OPEN_SPLIT_ROWS,
  CREATE_SPILL,
  WRITE_SPILL,
  OPEN_SPILL,
  EVALUATE,
  ACQUIRE_MEMORY,
  RELEASE_MEMORY,
  CHECK_CANCELLED,
  METHOD_COUNT,
} method;

// Addresses and sizes cross as longs.
static struct {
  const char *name;
  const char *signature;
  jmethodID id;
} methods[METHOD_COUNT] = {
    [NEXT_STREAM] = {"nextStream", "(I)J"},        [READ] = {"read", "(IJJ)J"},
    [REPORT_DAMAGE] = {"reportDamage", "(IJJ)V"},  [CLOSE] = {"close", "(I)V"},
    [READ_FILE] = {"readFile", "(IJJJ)V"},         [OPEN_SPLIT_ROWS] = {"openSplitRows", "(IZ)J"},
    [CREATE_SPILL] = {"createSpill", "()J"},       [WRITE_SPILL] = {"writeSpill", "(IJJ)V"},
    [OPEN_SPILL] = {"openSpill", "(I)J"},          [EVALUATE] = {"evaluate", "(IJJ)J"},
    [ACQUIRE_MEMORY] = {"acquireMemory", "(J)J"},  [RELEASE_MEMORY] = {"releaseMemory", "(J)V"},
    [CHECK_CANCELLED] = {"checkCancelled", "()V"},
};

bool sne_jni_host_bind(JNIEnv *env) {
  jclass host = (*env)->FindClass(env, SNE_JNI_PACKAGE "Host");
  if (!host) return false;
  for (size_t i = 0; i < METHOD_COUNT; i++) {
    methods[i].id = (*env)->GetMethodID(env, host, methods[i].name, methods[i].signature);
    if (!methods[i].id) return false;
  }
  return true;
}

// `result` is NULL for a method that returns nothing.
static sne_status invoke(sne_jni_call *call, jlong *result, method called, ...) {
  JNIEnv *env = call->env;
  va_list arguments;
  va_start(arguments, called);
  if (result) {
    *result = (*env)->CallLongMethodV(env, call->host, methods[called].id, arguments);
  } else {
    (*env)->CallVoidMethodV(env, call->host, methods[called].id, arguments);
  }
  va_end(arguments);
  if (!(*env)->ExceptionCheck(env)) return SNE_OK;
  jthrowable failure = (*env)->ExceptionOccurred(env);
  (*env)->ExceptionClear(env);
  // The engine may go on after a row's error, so the latest failure counts, but for tidying up.
  if (call->failure && (called == CLOSE || called == RELEASE_MEMORY)) {
    return SNE_ERROR_HOST;
  }
  if (call->failure) (*env)->DeleteLocalRef(env, call->failure);
  call->failure = failure;
  call->may_recover = called == EVALUATE;
  return SNE_ERROR_HOST;
}

// For a method that takes one number and opens a stream.
static sne_status open_stream(void *self, method called, jint argument, sne_handle *stream) {
  jlong handle;
  const sne_status status = invoke(self, &handle, called, argument);
  *stream = status == SNE_OK ? (sne_handle)handle : SNE_NO_HANDLE;
  return status;
}

static sne_status next_stream(void *self, uint32_t input, sne_handle *stream) {
  return open_stream(self, NEXT_STREAM, (jint)input, stream);
}

static sne_status read_stream(void *self, sne_handle stream, void *buffer, size_t capacity,
                              size_t *size) {
  jlong count;
  const sne_status status = invoke(self, &count, READ, stream, (jlong)buffer, (jlong)capacity);
  *size = status == SNE_OK ? (size_t)count : 0;
  return status;
}

static sne_status report_damage(void *self, sne_handle stream, const char *cause) {
  return invoke(self, NULL, REPORT_DAMAGE, stream, (jlong)cause, (jlong)strlen(cause));
}

static void close_handle(void *self, sne_handle handle) { invoke(self, NULL, CLOSE, handle); }

static sne_status read_file(void *self, uint32_t input, uint64_t offset, void *buffer,
                            size_t size) {
  return invoke(self, NULL, READ_FILE, (jint)input, (jlong)offset, (jlong)buffer, (jlong)size);
}

static sne_status open_split_rows(void *self, uint32_t input, bool is_resumed, sne_handle *stream) {
  jlong handle;
  const sne_status status = invoke(self, &handle, OPEN_SPLIT_ROWS, (jint)input, (jint)is_resumed);
  *stream = status == SNE_OK ? (sne_handle)handle : SNE_NO_HANDLE;
  return status;
}

static sne_status create_spill(void *self, sne_handle *spill) {
  jlong handle;
  const sne_status status = invoke(self, &handle, CREATE_SPILL);
  *spill = status == SNE_OK ? (sne_handle)handle : SNE_NO_HANDLE;
  return status;
}

static sne_status write_spill(void *self, sne_handle spill, const void *data, size_t size) {
  return invoke(self, NULL, WRITE_SPILL, spill, (jlong)data, (jlong)size);
}

static sne_status open_spill(void *self, sne_handle spill, sne_handle *stream) {
  return open_stream(self, OPEN_SPILL, spill, stream);
}

static sne_status evaluate(void *self, uint32_t function, sne_bytes rows, sne_handle *stream) {
  jlong handle;
  const sne_status status =
      invoke(self, &handle, EVALUATE, (jint)function, (jlong)rows.data, (jlong)rows.size);
  *stream = status == SNE_OK ? (sne_handle)handle : SNE_NO_HANDLE;
  return status;
}

static sne_status acquire_memory(void *self, size_t wanted, size_t *granted) {
  jlong size;
  const sne_status status = invoke(self, &size, ACQUIRE_MEMORY, (jlong)wanted);
  *granted = status == SNE_OK ? (size_t)size : 0;
  return status;
}

static void release_memory(void *self, size_t size) {
  invoke(self, NULL, RELEASE_MEMORY, (jlong)size);
}

static sne_status check_cancelled(void *self) { return invoke(self, NULL, CHECK_CANCELLED); }

sne_host sne_jni_host(sne_jni_call *call) {
  return (sne_host){
      .self = call,
      .next_stream = next_stream,
      .read = read_stream,
      .report_damage = report_damage,
      .close = close_handle,
      .read_file = read_file,
      .open_split_rows = open_split_rows,
      .create_spill = create_spill,
      .write_spill = write_spill,
      .open_spill = open_spill,
      .evaluate = evaluate,
      .acquire_memory = acquire_memory,
      .release_memory = release_memory,
      .check_cancelled = check_cancelled,
  };
}
