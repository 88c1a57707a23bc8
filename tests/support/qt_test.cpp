#include "tests/support/qt_test.h"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <iostream>

namespace headroom::test {

Path realData()
{
    const Path folder = toPath(qEnvironmentVariable("HEADROOM_DATA"));
    return fs::is_directory(folder) ? fs::canonical(folder) : Path();
}

bool holdsForAllSeeds(const std::function<void(int)>& property, int cases)
{
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = cases;
    rc::detail::TestListenerAdapter silent;
    const auto result = rc::detail::checkTestable(
        [&property] {
            property(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::nonNegative<int>())));
        },
        rc::detail::TestMetadata(), parameters, silent);
    const bool holds = result.is<rc::detail::SuccessResult>();
    if (!holds)
        rc::detail::printResultMessage(result, std::cerr);
    return holds;
}

} // namespace headroom::test
