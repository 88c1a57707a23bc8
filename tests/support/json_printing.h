#pragma once

#include "engine/text/json.h"

#include <QTest>

/// For every test that gives JSON to QCOMPARE. Qt would otherwise look for a way to print it, and
/// on Windows try to convert it to the incomplete type MSG, which Microsoft's library refuses.
template <>
inline char* QTest::toString(const headroom::Json& t)
{
    return qstrdup(headroom::toText(t).c_str());
}
