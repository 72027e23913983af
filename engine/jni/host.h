// A `sne_host` whose calls go to the Scala class `native.Host`.
//
// An exception that a call throws is taken off the thread, so that the engine can go on calling
// while it unwinds, and is kept to be thrown again, unchanged, when the JNI call returns.
#ifndef SNE_JNI_HOST_H
#define SNE_JNI_HOST_H

#include <jni.h>

#include "sne.h"

#define SNE_JNI_PACKAGE "org/apache/spark/sql/sne/native/"

// Valid for one JNI call: a task may move between threads, so each call sets it anew.
typedef struct sne_jni_call {
  JNIEnv *env;
  jobject host;
  jthrowable failure;
  bool may_recover;  // the failure is a row's, and counts only if the engine says so
} sne_jni_call;

// Looks up the methods to call. False, with an exception pending, if one is missing.
bool sne_jni_host_bind(JNIEnv *env);
sne_host sne_jni_host(sne_jni_call *call);

#endif
