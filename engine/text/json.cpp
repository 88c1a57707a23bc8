#include "engine/text/json.h"

#include "engine/text/json_items.h"
#include "engine/text/text.h"

namespace headroom {
namespace {

constexpr int deepestNesting = 200;

/// Calls `visit` with the position of each character that is not part of a string.
void forEachOutsideStrings(std::string_view text, const auto& visit)
{
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"')
            inString = !inString;
        else if (!inString)
            visit(at);
        else if (text[at] == '\\')
            ++at;
    }
}

/// Python writes NaN and Infinity, which JSON lacks. As null, one costs a box and not the file.
std::string withoutNonFinite(std::string text)
{
    if (!contains(text, "NaN") && !contains(text, "Infinity"))
        return text;
    std::string mended;
    std::size_t copied = 0;
    forEachOutsideStrings(text, [&](std::size_t at) {
        for (const std::string_view word : {"NaN", "-Infinity", "Infinity"}) {
            if (text[at] == word[0] && at >= copied && text.compare(at, word.size(), word) == 0) {
                mended.append(text, copied, at - copied).append("null");
                copied = at + word.size();
            }
        }
    });
    return copied == 0 ? std::move(text) : std::move(mended.append(text, copied));
}

/// Copying or printing a tree recurses, and would overflow the stack.
void requireShallow(std::string_view text, const Path& file)
{
    int depth = 0;
    forEachOutsideStrings(text, [&](std::size_t at) {
        depth -= depth > 0 && (text[at] == ']' || text[at] == '}') ? 1 : 0;
        if ((text[at] == '[' || text[at] == '{') && ++depth > deepestNesting)
            throw badInput(std::format("this JSON is nested deeper than the limit of {} levels",
                                       deepestNesting),
                           file);
    });
}

Error invalidJson(const std::string& detail, const Path& file)
{
    return badInput("this is not valid JSON (" + detail + ")", file);
}

} // namespace

Json parseJson(std::string_view text, const Path& file)
try {
    requireShallow(text, file);
    return Json::parse(text);
} catch (const Json::exception& exception) {
    throw invalidJson(describe(exception), file);
}

Json readJson(const Path& file, const std::string& legacyEncoding)
{
    return parseJson(withoutNonFinite(readText(file, legacyEncoding)), file);
}

Json readJsonItems(const Path& file, const std::string& legacyEncoding,
                   const std::function<void(const std::string& key, const Json& item)>& take)
{
    const std::string text = withoutNonFinite(readText(file, legacyEncoding));
    requireShallow(text, file);
    JsonItemBuilder builder(take);
    if (!Json::sax_parse(text, &builder))
        throw invalidJson(builder.error(), file);
    return std::move(builder.document());
}

std::string toText(const Json& json, int indent)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string toAscii(const Json& json, int indent)
{
    return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::string describe(const Json::exception& exception)
{
    const std::string text = exception.what();
    const std::size_t start = text.find("] ") + 2;
    return text.substr(start, text.find(';') - start);
}

} // namespace headroom
