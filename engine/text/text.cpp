#include "engine/text/text.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/system/files.h"

#include <QFile>
#include <QStringDecoder>
#include <QUrl>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <map>
#include <numeric>

namespace headroom {
namespace {

void unifyLineEnds(std::string& text)
{
    std::size_t kept = std::min(text.find('\r'), text.size());
    for (std::size_t index = kept; index < text.size(); ++index) {
        if (text[index] != '\r')
            text[kept++] = text[index];
        else if (text[index + 1] != '\n')
            text[kept++] = '\n';
    }
    text.resize(kept);
}

} // namespace

std::optional<std::string> decoded(std::string_view bytes, const std::string& encoding)
{
    QStringDecoder decoder(encoding.c_str(), QStringDecoder::Flag::Stateless);
    if (!decoder.isValid())
        throw badInput(std::format("there is no text encoding named '{}'", encoding), {},
                       "give one such as Windows-1252, GB2312 or Shift_JIS");
    const QString text = decoder(bytes);
    return decoder.hasError() ? std::nullopt : std::optional(text.toStdString());
}

std::string decodeText(std::string bytes, const std::string& encoding, const Path& file)
{
    // Passing UTF-8 through a QString would take three times the memory of a large label file.
    const bool isReady = encoding == "UTF-8" && !bytes.starts_with("\xEF\xBB\xBF") &&
                         QByteArrayView(bytes).isValidUtf8();
    std::optional<std::string> text = isReady ? std::move(bytes) : decoded(bytes, encoding);
    if (!text || text->find('\0') != std::string::npos)
        throw badInput(std::format("cannot read this as {} text", encoding), file,
                       "if it is in a legacy encoding such as Windows-1252 or GB2312, save it as "
                       "UTF-8, or name that encoding when importing (--encoding)");
    unifyLineEnds(*text);
    return std::move(*text);
}

std::string readText(const Path& file, const std::string& legacyEncoding)
{
    requireAtMost(largestTextFile, file);
    std::string bytes = readFile(file);
    // The user's encoding is for those files of a dataset that are not UTF-8.
    std::string encoding =
        legacyEncoding.empty() || QByteArrayView(bytes).isValidUtf8() ? "UTF-8" : legacyEncoding;
    if (const auto marked = QStringConverter::encodingForData(bytes))
        encoding = QStringConverter::nameForEncoding(*marked);
    return decodeText(std::move(bytes), encoding, file);
}

std::string peekText(const Path& file)
{
    QFile input(file);
    const QByteArray bytes = input.open(QIODevice::ReadOnly) ? input.read(65536) : QByteArray();
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringDecoder::Utf8));
    std::string text = QString(decoder(bytes)).toStdString();
    unifyLineEnds(text);
    return text;
}

std::string_view trimmed(std::string_view text)
{
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space : {" ", "\t", "\n", "\r", "\xC2\xA0"}) {
            if (text.starts_with(space))
                text.remove_prefix(space.size());
            if (text.ends_with(space))
                text.remove_suffix(space.size());
        }
    }
    return text;
}

std::string tidied(std::string_view name)
{
    QString text = toQString(name).normalized(QString::NormalizationForm_C);
    // The two joiners are invisible too, but change how Persian and Indic words are written.
    text.removeIf([](QChar letter) {
        return letter.category() == QChar::Other_Format && letter != u'\u200C' &&
               letter != u'\u200D';
    });
    std::ranges::replace(text, QChar::Other_Control, QChar(' '),
                         [](QChar letter) { return letter.category(); });
    return text.simplified().toStdString();
}

std::string caseFolded(std::string_view text)
{
    if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 127; }))
        return toQString(text).normalized(QString::NormalizationForm_C).toLower().toStdString();
    return QByteArrayView(text).toByteArray().toLower().toStdString();
}

std::string naturalSortKey(std::string_view name)
{
    constexpr std::string_view digits = "0123456789";
    constexpr std::size_t widestNumber = 20;
    const std::string folded = caseFolded(name);
    std::string key;
    for (std::string_view rest = folded; !rest.empty();) {
        const std::size_t number = std::min(rest.find_first_not_of(digits), rest.size());
        const std::size_t length =
            number > 0 ? number : std::min(rest.find_first_of(digits), rest.size());
        key.append(number > 0 ? widestNumber - std::min(number, widestNumber) : 0, '0')
            .append(rest.substr(0, length));
        rest.remove_prefix(length);
    }
    return key;
}

std::string toBase64(std::string_view bytes)
{
    return QByteArrayView(bytes).toByteArray().toBase64().toStdString();
}

std::string fromBase64(std::string_view text)
{
    return QByteArray::fromBase64(QByteArrayView(text).toByteArray()).toStdString();
}

std::string percentDecoded(std::string_view text)
{
    return QUrl::fromPercentEncoding(QByteArrayView(text).toByteArray()).toStdString();
}

std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

std::vector<std::string> split(std::string_view text, std::string_view separators)
{
    std::vector<std::string> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (const auto piece = trimmed(text.substr(start, end - start)); !piece.empty())
            pieces.emplace_back(piece);
        start = end + 1;
    }
    return pieces;
}

std::vector<std::string> lines(std::string_view text)
{
    std::vector<std::string> result;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        result.emplace_back(trimmed(text.substr(start, end - start)));
        start = end + 1;
    }
    return result;
}

std::optional<double> parseNumber(std::string_view text)
{
    std::string digits(trimmed(text));
    std::ranges::replace(digits, ',', '.');
    const char* begin = digits.data() + (digits.starts_with('+') ? 1 : 0);
    const char* end = digits.data() + digits.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(begin, end, value);
    if (error != std::errc() || stop != end)
        return std::nullopt;
    return value;
}

double numberOrNan(std::string_view text)
{
    return parseNumber(text).value_or(std::nan(""));
}

bool meansYes(std::string_view text)
{
    const std::string word = text.size() > 1 ? caseFolded(trimmed(text)) : std::string(text);
    return word == "true" || word == "yes" || parseNumber(word) == 1;
}

std::optional<Bytes> parseBytes(std::string_view text)
{
    static const std::map<std::string, double> units{
        {"", 1},         {"b", 1},        {"kb", 1e3},     {"mb", 1e6},    {"gb", 1e9},
        {"tb", 1e12},    {"k", 0x1p10},   {"m", 0x1p20},   {"g", 0x1p30},  {"t", 0x1p40},
        {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
    const std::size_t digits = text.find_last_of("0123456789") + 1;
    const auto unit = units.find(caseFolded(trimmed(text.substr(digits))));
    const std::optional<double> number = parseNumber(text.substr(0, digits));
    const double bytes = number && unit != units.end() ? *number * unit->second : 0;
    return bytes >= 1e6 && bytes < 0x1p60 ? std::optional<Bytes>(std::llround(bytes))
                                          : std::nullopt;
}

} // namespace headroom
