#include "engine/formats/xml.h"

#include "engine/core/error.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <sstream>

namespace headroom {

pugi::xml_document readXml(const ImportSource& source, const Path& file)
{
    const std::string text = source.text(file);
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result)
        throw badInput(
            std::format("this is not valid XML (line {}: {})",
                        1 + std::ranges::count(
                                text.substr(0, static_cast<std::size_t>(result.offset)), '\n'),
                        caseFolded(result.description())),
            file);
    return document;
}

void writeXml(const Path& file, const pugi::xml_document& document)
{
    std::ostringstream text;
    document.save(text, "  ");
    writeFile(file, text.view());
}

bool hasElement(std::string_view start, std::string_view name)
{
    return std::ranges::any_of(std::string_view("> \t\n/"), [&](char next) {
        return contains(start, std::format("<{}{}", name, next));
    });
}

} // namespace headroom
