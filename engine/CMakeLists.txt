cmake_minimum_required(VERSION 3.22)
project(sne C)

option(SNE_SANITIZE "Build the tests under ASan and UBSan, without the JNI library" OFF)
option(SNE_TESTS "Build the tests beside the JNI library, without sanitizers" OFF)
option(SNE_FUZZ "With SNE_SANITIZE and clang, also build the fuzzers" OFF)
set(SNE_CXX_LIBRARY stdc++ CACHE STRING "The C++ library, for Snappy")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Java never fuses a multiply with an add, and its integers wrap.
add_compile_options(-ffp-contract=off -fwrapv -fno-math-errno -fno-strict-aliasing -g1
                    -Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers -Werror)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char)  # as on x86-64
endif()
if(SNE_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SNE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -Wno-error)  # clang warns of more than gcc
endif()

# Libraries are linked statically, so that the jar needs nothing installed.
set(libraries)
foreach(name zstd lz4 snappy deflate pcre2-8 utf8proc protobuf-c crypto)
  find_library(library_${name} lib${name}.a REQUIRED)
  list(APPEND libraries ${library_${name}})
endforeach()

find_program(PROTOC_C protoc-c REQUIRED)
file(GLOB schemas CONFIGURE_DEPENDS proto/*.proto)
set(generated_dir ${CMAKE_BINARY_DIR}/generated)
set(generated)
foreach(schema ${schemas})
  get_filename_component(name ${schema} NAME_WE)
  list(APPEND generated ${generated_dir}/${name}.pb-c.c ${generated_dir}/${name}.pb-c.h)
endforeach()
file(MAKE_DIRECTORY ${generated_dir})
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC_C} -I${CMAKE_SOURCE_DIR}/proto --c_out=${generated_dir} ${schemas}
  DEPENDS ${schemas})
add_custom_target(sne_schema DEPENDS ${generated})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(sne STATIC ${sources} ${generated})
add_dependencies(sne sne_schema)
target_include_directories(sne PUBLIC include src)
target_include_directories(sne SYSTEM PUBLIC ${generated_dir})
target_link_libraries(sne PUBLIC ${libraries} ${SNE_CXX_LIBRARY} m pthread)

if(SNE_SANITIZE OR SNE_TESTS)
  enable_testing()
  find_library(library_cmocka cmocka REQUIRED)
  file(GLOB support CONFIGURE_DEPENDS test/support/*.c)
  add_library(sne_test_support STATIC ${support})
  target_include_directories(sne_test_support PUBLIC test)
  target_link_libraries(sne_test_support PUBLIC sne ${library_cmocka})
  file(GLOB tests CONFIGURE_DEPENDS test/*_test.c)
  foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_executable(${name} ${test})
    target_link_libraries(${name} sne_test_support)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()

  # Whole tasks run plans that are written as text.
  set(plans_dir ${CMAKE_BINARY_DIR}/plans)
  file(MAKE_DIRECTORY ${plans_dir})
  file(GLOB plan_texts CONFIGURE_DEPENDS test/plans/*.txtpb)
  foreach(text ${plan_texts})
    get_filename_component(name ${text} NAME_WE)
    add_custom_command(
      OUTPUT ${plans_dir}/${name}.pb
      COMMAND ${PROTOC_C} -I${CMAKE_SOURCE_DIR}/proto --encode=sne.plan.Plan plan.proto
              < ${text} > ${plans_dir}/${name}.pb
      DEPENDS ${text} ${schemas})
    target_sources(faults_test PRIVATE ${plans_dir}/${name}.pb)
  endforeach()
  set_source_files_properties(test/support/task_host.c PROPERTIES COMPILE_DEFINITIONS
    "SNE_TEST_SOURCES=\"${CMAKE_SOURCE_DIR}/test\";SNE_TEST_PLANS=\"${plans_dir}\"")
  foreach(failing sne_pages_take sne_pages_grow sne_arena_allocate sne_arena_allocate_zeroed pread)
    target_link_options(faults_test PRIVATE -Wl,--wrap=${failing})
  endforeach()
endif()

if(SNE_SANITIZE)
  add_subdirectory(fuzz)

  # TSan cannot be mixed with ASan, so this test compiles the code that it runs.
  file(GLOB shared_sources CONFIGURE_DEPENDS src/base/*.c src/vector/*.c src/table/hash.c
       src/table/key_packing.c src/table/*_table.c)
  add_executable(shared_test test/threads/shared_test.c ${shared_sources})
  add_dependencies(shared_test sne_schema)
  target_include_directories(shared_test PRIVATE include src test)
  target_include_directories(shared_test SYSTEM PRIVATE ${generated_dir})
  target_compile_options(shared_test PRIVATE -fno-sanitize=all -fsanitize=thread)
  target_link_options(shared_test PRIVATE -fno-sanitize=all -fsanitize=thread)
  target_link_libraries(shared_test ${library_cmocka} m pthread)
  # TSan cannot map its shadow memory where the kernel randomises addresses widely.
  add_test(NAME shared_test COMMAND setarch --addr-no-randomize $<TARGET_FILE:shared_test>)
else()
  find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
  file(REAL_PATH ${JAVAC} javac)
  get_filename_component(jdk ${javac}/../.. ABSOLUTE)
  file(GLOB jni_sources CONFIGURE_DEPENDS jni/*.c)
  add_library(sne_jni SHARED ${jni_sources})
  target_include_directories(sne_jni SYSTEM PRIVATE ${jdk}/include ${jdk}/include/linux)
  target_link_libraries(sne_jni PRIVATE sne)
  target_link_options(sne_jni PRIVATE -Wl,--exclude-libs,ALL -Wl,--no-undefined
                      -Wl,--wrap=sigaction)
endif()
