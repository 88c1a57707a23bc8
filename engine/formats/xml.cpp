#include "engine/formats/xml.h"

#include "engine/core/error.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <QStringDecoder>

#include <sstream>

namespace headroom {

namespace {

/// pugixml reads the declaration, but decodes few of the encodings that one may name.
std::string xmlText(const ImportSource& source, const Path& file)
{
    const std::string start = readFile(file, 200);
    pugi::xml_document head;
    head.load_buffer(start.data(), start.size(), pugi::parse_declaration, pugi::encoding_utf8);
    const std::string declared = head.first_child().attribute("encoding").value();
    // A declaration that can be read byte by byte is not in UTF-16, whatever it claims.
    if (declared.empty() || !trimmed(start).starts_with('<') ||
        caseFolded(declared).starts_with("utf") || !QStringDecoder(declared.c_str()).isValid())
        return source.text(file);
    requireAtMost(largestTextFile, file);
    return decodeText(readFile(file), declared, file);
}

} // namespace

pugi::xml_document readXml(const ImportSource& source, const Path& file)
{
    const std::string text = xmlText(source, file);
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

double numberInTag(const pugi::xml_node& parent, const char* tag)
{
    return numberOrNan(parent.child_value(tag));
}

double numberInAttribute(const pugi::xml_node& node, const char* attribute)
{
    return numberOrNan(node.attribute(attribute).value());
}

bool hasElement(std::string_view start, std::string_view name)
{
    return std::ranges::any_of(std::string_view("> \t\n/"), [&](char next) {
        return contains(start, std::format("<{}{}", name, next));
    });
}

} // namespace headroom
