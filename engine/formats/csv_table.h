#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headroom {

struct CsvRow {
    int line = 0;
    std::vector<std::string> cells; ///< Trimmed, and without empty ones at the end.
    bool isTorn = false;            ///< A quote is never closed. It then ends with its line.
};

/// Reads rows as RFC 4180 and spreadsheets write them, from text with `\n` line ends.
class CsvReader {
public:
    /// `text` must outlive the reader.
    CsvReader(std::string_view text, char separator) : m_rest(text), m_separator(separator) {}

    /// Skips empty rows.
    std::optional<CsvRow> next();

private:
    std::string nextCell(CsvRow& row);
    std::optional<std::string> takeQuoted();

    std::string_view m_rest;
    char m_separator;
    int m_line = 1;
};

/// Quoted if need be, and with an apostrophe before what a spreadsheet would run as a formula.
std::string toCsvCell(std::string_view text);

/// Without that apostrophe.
std::string fromCsvCell(std::string cell);

} // namespace headroom
