#pragma once

#include "engine/core/path.h"
#include "engine/core/units.h"
#include "engine/text/phrases.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headroom {

inline constexpr Bytes largestTextFile = 2 * gibibyte;

/// Reads a text file as UTF-8 with `\n` line ends. It honours a byte-order mark. What is not UTF-8
/// otherwise is read as `legacyEncoding`, or refused.
std::string readText(const Path& file, const std::string& legacyEncoding = {});
/// The same for the bytes of a `file` whose encoding is known.
std::string decodeText(std::string bytes, const std::string& encoding, const Path& file);

/// Empty if the bytes are not text in that encoding. Throws if there is no such encoding.
std::optional<std::string> decoded(std::string_view bytes, const std::string& encoding);

/// The start of a text file, decoded leniently: enough to tell what kind of file it is.
/// Empty if the file cannot be read.
std::string peekText(const Path& file);

/// Strips ASCII white space and no-break spaces.
std::string_view trimmed(std::string_view text);

/// A name with composed accents, single plain spaces between its words, and no invisible
/// characters. Names that look the same are then the same.
std::string tidied(std::string_view name);

/// Lower-cases the letters of all scripts and composes accents, for comparing names.
std::string caseFolded(std::string_view text);

/// Names sort by this as people expect: in any letter case, and with 2 before 10.
std::string naturalSortKey(std::string_view name);

std::string toBase64(std::string_view bytes);
std::string fromBase64(std::string_view text);
std::string percentDecoded(std::string_view text);

/// The fewest bytes to insert, remove or replace that turn one into the other.
std::size_t editDistance(std::string_view from, std::string_view to);

/// The trimmed pieces between any of `separators`, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Every line, trimmed, so that line N is at index N - 1.
std::vector<std::string> lines(std::string_view text);

/// A number with a decimal point or comma and an optional exponent, in any locale.
std::optional<double> parseNumber(std::string_view text);

double numberOrNan(std::string_view text);

/// "1", "true" or "yes", in any case.
bool meansYes(std::string_view text);

/// "2GiB", "1.5 GB", "512M" (binary), or a plain number of bytes. Empty below one megabyte, since
/// a plain "4" is surely not meant as bytes.
std::optional<Bytes> parseBytes(std::string_view text);

} // namespace headroom
