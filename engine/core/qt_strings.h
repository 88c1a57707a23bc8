#pragma once

#include "engine/core/path.h"

#include <QString>

#include <string_view>

// Conversions for the files that use Qt. No engine header may include this one.
namespace headroom {

inline QString toQString(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QString pathToQString(const Path& path)
{
    return toQString(toUtf8(path));
}

inline Path toPath(const QString& text)
{
    return pathFromUtf8(text.toStdString());
}

} // namespace headroom
