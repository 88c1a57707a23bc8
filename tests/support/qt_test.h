#pragma once

#include "engine/core/qt_strings.h"
#include "tests/support/fixtures.h"

#include <QTest>

#include <string>

#define VERIFY_CONTAINS(text, part)                                                                \
    do {                                                                                           \
        const std::string actualText = (text);                                                     \
        QVERIFY2(headroom::contains(actualText, (part)), actualText.c_str());                      \
    } while (false)

/// The statement must throw a bad-input error whose message holds `part`.
#define VERIFY_REFUSED(part, ...)                                                                  \
    VERIFY_CONTAINS(headroom::test::refusalOf([&] { __VA_ARGS__; }), part)

#define SKIP_WITHOUT_DATA()                                                                        \
    do {                                                                                           \
        if (headroom::test::realData().empty())                                                    \
            QSKIP("HEADROOM_DATA does not name a folder of real datasets");                        \
    } while (false)

namespace headroom::test {

/// The folder that `HEADROOM_DATA` names, or an empty path.
Path realData();

/// Checks `property` for many seeds, the same ones each time. It draws its case from the seed
/// and asserts with RC_ASSERT.
bool holdsForAllSeeds(const std::function<void(int seed)>& property, int cases = 100);

} // namespace headroom::test
