// The native methods of the Scala object `native.Engine`.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

#define UNUSED __attribute__((unused))
#define HOST "L" SNE_JNI_PACKAGE "Host;"

// What a task's handle points to.
typedef struct jni_task {
  sne_jni_call call;
  sne_task *task;
} jni_task;

static void *pointer_to(jlong address) {
  return (void *)address;  // NOLINT(performance-no-int-to-ptr): Java has no other pointer
}

static jni_task *enter(JNIEnv *env, jobject host, jlong handle) {
  jni_task *task = pointer_to(handle);
  task->call = (sne_jni_call){.env = env, .host = host};
  return task;
}

// Leaves the host's own exception pending, or else one for the engine's failure.
static void throw_failure(const sne_jni_call *call, sne_status status, const char *message) {
  JNIEnv *env = call->env;
  if (status == SNE_ERROR_HOST && call->failure) {
    (*env)->Throw(env, call->failure);
    return;
  }
  // The message may quote a damaged file, so it crosses as bytes and not as modified UTF-8.
  jclass host = (*env)->GetObjectClass(env, call->host);
  jmethodID raise = (*env)->GetMethodID(env, host, "raise", "(IJJ)V");
  if (!raise) return;
  (*env)->CallVoidMethod(env, call->host, raise, (jint)status, (jlong)message,
                         (jlong)strlen(message));
}

// No bytes for a null array. Release them with release_bytes.
static sne_bytes borrow_bytes(JNIEnv *env, jbyteArray array) {
  if (!array || (*env)->ExceptionCheck(env)) return (sne_bytes){0};
  const size_t size = (size_t)(*env)->GetArrayLength(env, array);
  return (sne_bytes){(const uint8_t *)(*env)->GetByteArrayElements(env, array, NULL), size};
}

static void release_bytes(JNIEnv *env, jbyteArray array, sne_bytes bytes) {
  if (bytes.data) (*env)->ReleaseByteArrayElements(env, array, (jbyte *)bytes.data, JNI_ABORT);
}

static jlong open_in_engine(sne_jni_call call, const sne_task_options *options) {
  jni_task *task = malloc(sizeof *task);
  if (!task) {
    throw_failure(&call, SNE_ERROR_MEMORY, "the system refused memory for a task");
    return 0;
  }
  task->call = call;
  const sne_host host = sne_jni_host(&task->call);
  const sne_status status = sne_task_open(&host, options, &task->task);
  if (status == SNE_OK) return (jlong)task;
  throw_failure(&task->call, status, sne_error_message());
  free(task);
  return 0;
}

static jlong open_task(JNIEnv *env, jobject engine UNUSED, jobject host, jbyteArray plan_id,
                       jbyteArray plan, jint partition, jbyteArray skipped_nodes) {
  const sne_bytes skipped = borrow_bytes(env, skipped_nodes);
  const sne_task_options options = {
      .plan_id = borrow_bytes(env, plan_id),
      .plan = borrow_bytes(env, plan),
      .partition = partition,
      .skipped_nodes = skipped.data,
  };
  const sne_jni_call call = {.env = env, .host = host};
  const jlong handle = (*env)->ExceptionCheck(env) ? 0 : open_in_engine(call, &options);
  release_bytes(env, plan_id, options.plan_id);
  release_bytes(env, plan, options.plan);
  release_bytes(env, skipped_nodes, skipped);
  return handle;
}

static void next_piece(JNIEnv *env, jobject engine UNUSED, jobject host, jlong handle,
                       jlongArray described) {
  jni_task *task = enter(env, host, handle);
  sne_piece piece;
  const sne_status status = sne_task_next(task->task, &piece);
  if (status != SNE_OK || (task->call.failure && !task->call.may_recover)) {
    throw_failure(&task->call, status == SNE_OK ? SNE_ERROR_HOST : status, sne_error_message());
    return;
  }
  const jlong fields[] = {(jlong)piece.bytes.data, (jlong)piece.bytes.size, piece.partition,
                          (jlong)piece.row_count};
  (*env)->SetLongArrayRegion(env, described, 0, sizeof fields / sizeof *fields, fields);
}

// It may come from within a call to the host, whose own JNI call goes on afterwards.
static void spill_task(JNIEnv *env, jobject engine UNUSED, jobject host, jlong handle,
                       jlong wanted) {
  const sne_jni_call outer = ((jni_task *)pointer_to(handle))->call;
  jni_task *task = enter(env, host, handle);
  const sne_status status = sne_task_spill(task->task, (size_t)wanted);
  if (status != SNE_OK) throw_failure(&task->call, status, sne_error_message());
  task->call = outer;
}

static void close_task(JNIEnv *env, jobject engine UNUSED, jobject host, jlong handle,
                       jlongArray counters) {
  jni_task *task = enter(env, host, handle);
  int64_t *metrics = (*env)->GetPrimitiveArrayCritical(env, counters, NULL);
  if (metrics) {
    sne_task_metrics(task->task, metrics);
    (*env)->ReleasePrimitiveArrayCritical(env, counters, metrics, 0);
  }
  sne_task_close(task->task);
  free(task);
}

static jobject wrap_buffer(JNIEnv *env, jobject engine UNUSED, jlong address, jlong size) {
  return (*env)->NewDirectByteBuffer(env, pointer_to(address), size);
}

// Dropped pages read as zeros again, so this changes nothing that the JVM can see.
static void discard_zeros(JNIEnv *env, jobject engine UNUSED, jbyteArray zeros) {
  const size_t size = (size_t)(*env)->GetArrayLength(env, zeros);
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  uint8_t *data = (*env)->GetPrimitiveArrayCritical(env, zeros, NULL);
  if (!data) return;
  const size_t head = (page - (uintptr_t)data % page) % page;
  if (size > head) madvise(data + head, (size - head) / page * page, MADV_DONTNEED);
  (*env)->ReleasePrimitiveArrayCritical(env, zeros, data, JNI_ABORT);
}

static jlong memory_in_use(JNIEnv *env UNUSED, jobject engine UNUSED) {
  return (jlong)sne_memory_in_use();
}

static jlong memory_shared(JNIEnv *env UNUSED, jobject engine UNUSED) {
  return (jlong)sne_memory_shared();
}

static void release_idle(JNIEnv *env UNUSED, jobject engine UNUSED, jint milliseconds) {
  sne_release_idle((uint32_t)milliseconds);
}

static jstring instruction_set(JNIEnv *env, jobject engine UNUSED) {
  return (*env)->NewStringUTF(env, sne_instruction_set());
}

static const JNINativeMethod natives[] = {
    {"open", "(" HOST "[B[BI[B)J", (void *)open_task},
    {"next", "(" HOST "J[J)V", (void *)next_piece},
    {"spill", "(" HOST "JJ)V", (void *)spill_task},
    {"close", "(" HOST "J[J)V", (void *)close_task},
    {"buffer", "(JJ)Ljava/nio/ByteBuffer;", (void *)wrap_buffer},
    {"discardZeros", "([B)V", (void *)discard_zeros},
    {"memoryInUse", "()J", (void *)memory_in_use},
    {"memoryShared", "()J", (void *)memory_shared},
    {"releaseIdle", "(I)V", (void *)release_idle},
    {"instructionSet", "()Ljava/lang/String;", (void *)instruction_set},
};

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved UNUSED) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  jclass engine = (*env)->FindClass(env, SNE_JNI_PACKAGE "Engine$");
  const jint count = sizeof natives / sizeof *natives;
  const bool is_bound = engine && sne_jni_host_bind(env) &&
                        (*env)->RegisterNatives(env, engine, natives, count) == JNI_OK;
  return is_bound ? JNI_VERSION_10 : JNI_ERR;
}
