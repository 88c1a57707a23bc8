#include "engine/core/json.h"

#include "engine/core/text.h"

namespace headroom {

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
    return parseJson(readText(file), file);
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
