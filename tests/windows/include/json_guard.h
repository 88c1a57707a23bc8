#pragma once

// `./run check-windows` puts this before every Qt test. Microsoft's library fails where Qt looks
// for a way to print JSON, but GCC's does not, so that search is made an error here.

#include <QTest>

#include <nlohmann/json.hpp>

template <>
char* QTest::Internal::toString(const nlohmann::json&) = delete; // Include json_printing.h.
