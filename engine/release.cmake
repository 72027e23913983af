# The CMake toolchain of a release: SNE_PROCESSOR is x86_64 or aarch64, and SNE_TOOLCHAIN is the
# folder that scripts/release-toolchain filled for it.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SNE_PROCESSOR SNE_TOOLCHAIN)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${SNE_PROCESSOR})

set(target ${SNE_PROCESSOR}-conda-linux-gnu)
set(sysroot ${SNE_TOOLCHAIN}/compiler/${target}/sysroot)
set(debian ${SNE_TOOLCHAIN}/debian)
set(CMAKE_C_COMPILER ${SNE_TOOLCHAIN}/compiler/bin/${target}-gcc)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES
    ${debian}/usr/include ${debian}/usr/include/${SNE_PROCESSOR}-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${debian})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_LIBRARY_PATH /usr/lib/${SNE_PROCESSOR}-linux-gnu)
set(library_snappy ${SNE_TOOLCHAIN}/snappy/libsnappy.a CACHE FILEPATH "")

# Snappy uses little of C++'s library. Linked in, its version on a node does not matter.
set(SNE_CXX_LIBRARY libstdc++.a CACHE STRING "")
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static-libgcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static-libgcc)

# Tests run on the oldest glibc and the plainest processor: SSE2 alone, or Armv8.0.
set(machine_x86_64 -cpu Opteron_G1-v1)
set(machine_aarch64 -cpu cortex-a53)
file(GLOB gcc_libraries ${SNE_TOOLCHAIN}/compiler/lib/gcc/${target}/*)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${SNE_PROCESSOR} ${machine_${SNE_PROCESSOR}} -L ${sysroot}
    -E LD_LIBRARY_PATH=${sysroot}/lib64:${gcc_libraries})
