// For a build with CUDA, where a second back end cannot be registered.

#include "tests/neural/card/backend.h"
#include "tests/neural/cases.h"

namespace headroom::test {

void installCardBackend()
{
    throw Skipped("the simulated card needs a build without CUDA");
}

} // namespace headroom::test
