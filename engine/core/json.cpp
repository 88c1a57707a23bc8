#include "engine/core/json.h"

#include "engine/core/text.h"

namespace headroom {
namespace {

/// Python writes NaN and Infinity, which JSON lacks. As null, one costs a box and not the file.
std::string withoutNonFinite(std::string text)
{
    std::string mended;
    std::size_t copied = 0;
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"')
            inString = !inString;
        if (inString) {
            at += text[at] == '\\' ? 1 : 0;
            continue;
        }
        for (const std::string_view word : {"NaN", "-Infinity", "Infinity"}) {
            if (at >= copied && std::string_view(text).substr(at).starts_with(word)) {
                mended.append(text, copied, at - copied).append("null");
                copied = at + word.size();
            }
        }
    }
    return copied == 0 ? std::move(text) : std::move(mended.append(text, copied));
}

} // namespace

Json parseJson(std::string_view text, const Path& file)
{
    try {
        return Json::parse(text);
    } catch (const Json::exception& exception) {
        throw badInput("this is not valid JSON (" + describe(exception) + ")", file);
    }
}

Json readJson(const Path& file)
{
    return parseJson(withoutNonFinite(readText(file)), file);
}

std::string toText(const Json& json, int indent)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string describe(const Json::exception& exception)
{
    const std::string text = exception.what();
    const std::size_t start = text.find("] ") + 2;
    return text.substr(start, text.find(';') - start);
}

} // namespace headroom
