#include "tests/support/qt_test.h"

#include "engine/core/random.h"

#include <rapidcheck/Assertions.h>

#include <iostream>
#include <limits>

namespace headroom::test {

Path realData()
{
    const Path folder = toPath(qEnvironmentVariable("HEADROOM_DATA"));
    return fs::is_directory(folder) ? fs::canonical(folder) : Path();
}

bool holdsForAllSeeds(const std::function<void(int)>& property, int cases)
{
    // RapidCheck's generators and runner share variables with its library, which a Windows DLL
    // does not do. Its assertions only call functions.
    Random seeds{1};
    for (int index = 0; index < cases; ++index) {
        const auto seed = static_cast<int>(seeds.index(std::numeric_limits<int>::max()));
        try {
            property(seed);
        } catch (const rc::detail::CaseResult& result) {
            std::cerr << "With seed " << seed << ": " << result.description << '\n';
            return false;
        } catch (const std::exception& exception) {
            std::cerr << "With seed " << seed << ": " << exception.what() << '\n';
            return false;
        }
    }
    return true;
}

} // namespace headroom::test
