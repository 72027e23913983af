# Each *_fuzz.c is a libFuzzer target. Without SNE_FUZZ it is only compiled, for the compiler's
# warnings and the linter.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.c)
foreach(fuzzer ${fuzzers})
  get_filename_component(name ${fuzzer} NAME_WE)
  if(SNE_FUZZ)
    add_executable(${name} ${fuzzer})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${fuzzer})
  endif()
  target_link_libraries(${name} PRIVATE sne)
endforeach()
