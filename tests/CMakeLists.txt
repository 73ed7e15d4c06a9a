add_library(test_oracles STATIC support/literal.cpp support/random_energy.cpp support/sweeper_checks.cpp)
target_link_libraries(test_oracles PUBLIC tapcut_infer)

# The tests run the real network. Its weights are downloaded once into the build folder.
set(weights ${PROJECT_BINARY_DIR}/weights)
add_test(NAME FetchWeights COMMAND sh -c "TAPCUT_WEIGHTS=\${TAPCUT_WEIGHTS:-'${weights}'} '$<TARGET_FILE:tapcut>' weights")
set_tests_properties(FetchWeights PROPERTIES FIXTURES_SETUP weights)

file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cpp)
add_executable(tapcut_tests support/main.cpp support/pictures.cpp ${suites})
set_target_properties(tapcut_tests PROPERTIES AUTOMOC ON)
tapcut_precompile(tapcut_tests <QTest>)
target_link_libraries(tapcut_tests test_oracles tapcut_ui tapcut_stereo tapcut_gpu Qt6::Test)
target_compile_definitions(tapcut_tests PRIVATE
    TAPCUT_PROGRAM="$<TARGET_FILE:tapcut>" TAPCUT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
    TAPCUT_TEST_WEIGHTS="${weights}")
# Tests are not timed, and optimising them would double the build.
target_compile_options(tapcut_tests PRIVATE -O1)
add_dependencies(tapcut_tests tapcut)

foreach(file ${suites})
    file(STRINGS ${file} registration REGEX "^TAPCUT_SUITE")
    string(REGEX REPLACE ".*\\((.*)\\).*" "\\1" suite "${registration}")
    add_test(NAME ${suite} COMMAND tapcut_tests ${suite})
    set_tests_properties(${suite} PROPERTIES FIXTURES_REQUIRED weights)
endforeach()

add_test(NAME CudaKernels COMMAND gpu_check)
set_tests_properties(CudaKernels PROPERTIES SKIP_RETURN_CODE 77)
