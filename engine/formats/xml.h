#pragma once

#include "engine/formats/source.h"

#include <pugixml.hpp>

namespace headroom {

/// Expands no entity of the file's own, and follows no reference out of it.
pugi::xml_document readXml(const ImportSource& source, const Path& file);

void writeXml(const Path& file, const pugi::xml_document& document);

/// NaN unless it holds a number.
double numberInTag(const pugi::xml_node& parent, const char* tag);
double numberInAttribute(const pugi::xml_node& node, const char* attribute);

/// Whether the start of a file has an element of exactly that name.
bool hasElement(std::string_view start, std::string_view name);

} // namespace headroom
