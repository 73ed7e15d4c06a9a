find_package(dlib CONFIG REQUIRED)
tapcut_import(cv_calib3d opencv_calib3d opencv2/calib3d.hpp)

# The same plain loops twice: as a careful person would compile them, and with every liberty.
add_library(plain_loops OBJECT plain_loops.cpp)
target_compile_options(plain_loops PRIVATE -O2 -ffp-contract=off)
target_compile_definitions(plain_loops PRIVATE PLAIN_LOOPS=plainLoops)
add_library(native_loops OBJECT plain_loops.cpp)
target_compile_options(native_loops PRIVATE -O3 -march=native -ffast-math)
target_compile_definitions(native_loops PRIVATE PLAIN_LOOPS=nativeLoops)

add_executable(tapcut_bench main.cpp learning.cpp network.cpp prompts.cpp solvers.cpp window.cpp)
target_link_libraries(tapcut_bench plain_loops native_loops tapcut_ui tapcut_stereo Qt6::Test cv_calib3d dlib::dlib)
target_compile_definitions(tapcut_bench PRIVATE
    TAPCUT_PROGRAM="$<TARGET_FILE:tapcut>" TAPCUT_BENCH_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}" TAPCUT_BENCH_BUILD="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(tapcut_bench tapcut)
