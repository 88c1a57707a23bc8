#include "engine/dataset/fingerprint.h"

#include <QByteArrayList>

#include <algorithm>
#include <format>

namespace headroom {

std::string Fingerprint::encoded() const
{
    return std::format("{} {:x} {}", digest, pixels,
                       QByteArrayView(grey).toByteArray().toBase64().toStdString());
}

std::optional<Fingerprint> Fingerprint::decoded(const std::string& text)
{
    const QByteArrayList parts = QByteArray::fromStdString(text).split(' ');
    const QByteArray thumbnail = QByteArray::fromBase64(parts.last());
    if (parts.size() != 3 || thumbnail.size() != side * side)
        return std::nullopt;
    Fingerprint print{parts[0].toStdString(), parts[1].toULongLong(nullptr, 16)};
    std::ranges::copy(thumbnail, print.grey.begin());
    return print;
}

} // namespace headroom
