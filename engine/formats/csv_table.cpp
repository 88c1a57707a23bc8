#include "engine/formats/csv_table.h"

#include "engine/text/text.h"

#include <algorithm>
#include <array>

namespace headroom {

namespace {

bool needsGuard(std::string_view text)
{
    return text.find_first_of("=+-@") == text.find_first_not_of('\'') &&
           text.find_first_of("=+-@") != std::string_view::npos;
}

} // namespace

std::optional<CsvRow> CsvReader::next()
{
    while (!m_rest.empty()) {
        CsvRow row{m_line};
        for (bool more = true; more; m_rest.remove_prefix(m_rest.empty() ? 0 : 1)) {
            row.cells.push_back(nextCell(row));
            more = m_rest.starts_with(m_separator);
        }
        ++m_line;
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        if (!row.cells.empty())
            return row;
    }
    return std::nullopt;
}

std::string CsvReader::nextCell(CsvRow& row)
{
    while (m_rest.starts_with(' '))
        m_rest.remove_prefix(1);
    if (m_rest.starts_with('"')) {
        if (const std::optional<std::string> quoted = takeQuoted())
            return std::string(trimmed(*quoted));
        row.isTorn = true;
    }
    const std::array ends{m_separator, '\n'};
    const std::string_view cell =
        m_rest.substr(0, m_rest.find_first_of({ends.data(), ends.size()}));
    m_rest.remove_prefix(cell.size());
    return std::string(trimmed(cell));
}

std::optional<std::string> CsvReader::takeQuoted()
{
    std::string cell;
    for (std::size_t at = 1, quote = 0; (quote = m_rest.find('"', at)) != std::string_view::npos;
         at = quote + 2) {
        cell += m_rest.substr(at, quote - at);
        if (m_rest.substr(quote + 1).starts_with('"')) {
            cell += '"';
            continue;
        }
        const std::size_t end = std::min(m_rest.find_first_not_of(' ', quote + 1), m_rest.size());
        if (end < m_rest.size() && m_rest[end] != m_separator && m_rest[end] != '\n')
            break;
        m_line += static_cast<int>(std::ranges::count(cell, '\n'));
        m_rest.remove_prefix(end);
        return cell;
    }
    return std::nullopt;
}

std::string toCsvCell(std::string_view text)
{
    std::string cell = needsGuard(text) ? "'" : "";
    for (const char letter : text)
        cell.append(letter == '"' ? 2 : 1, letter);
    return cell.find_first_of(",;\t\n\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string fromCsvCell(std::string cell)
{
    return cell.starts_with('\'') && needsGuard(cell) ? cell.substr(1) : std::move(cell);
}

} // namespace headroom
