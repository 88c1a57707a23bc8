// libFuzzer's entry points. `fuzzer` alone lists the targets, and `fuzzer CORPUS` runs the one that
// the folder is named after, having put its samples there.

#include "engine/core/error.h"
#include "engine/system/files.h"
#include "tests/fuzz/targets.h"

#include <iostream>
#include <span>

using namespace headroom;
using namespace headroom::test;

namespace {

const FuzzTarget* chosen = nullptr;

} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): LLVM's names.

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv)
{
    const Path corpus = std::span(*argv, static_cast<std::size_t>(*argc)).back();
    for (const FuzzTarget& target : fuzzTargets()) {
        if (*argc == 1)
            std::cout << target.name << '\n' << std::flush;
        else if (corpus.filename() == target.name || corpus.parent_path().filename() == target.name)
            chosen = &target;
    }
    if (!chosen)
        std::exit(*argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    if (!fs::is_regular_file(corpus)) {
        createFolder(corpus);
        for (int number = 0; const std::string& sample : chosen->samples())
            writeFile(corpus / std::to_string(number++), sample);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
try {
    chosen->parse({data, size});
    return 0;
} catch (const Error&) {
    return 0;
}

/// OpenMP's runtime, which OpenCV loads, keeps a block of its own.
extern "C" const char* __lsan_default_suppressions()
{
    return "leak:___kmp_allocate";
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
