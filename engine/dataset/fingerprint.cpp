#include "engine/dataset/fingerprint.h"

#include <QByteArrayList>

#include <algorithm>

namespace headroom {

bool Fingerprint::isSamePicture(const Fingerprint& other) const
{
    const auto differByRounding = [](int a, int b) { return std::abs(a - b) <= 1; };
    return digest == other.digest || std::ranges::equal(grey, other.grey, differByRounding);
}

std::string Fingerprint::encoded() const
{
    return digest + ' ' + QByteArrayView(grey).toByteArray().toBase64().toStdString();
}

std::optional<Fingerprint> Fingerprint::decoded(const std::string& text)
{
    const QByteArrayList parts = QByteArray::fromStdString(text).split(' ');
    const QByteArray pixels = QByteArray::fromBase64(parts.last());
    Fingerprint print{parts.first().toStdString()};
    if (parts.size() != 2 || pixels.size() != std::ssize(print.grey))
        return std::nullopt;
    std::ranges::copy(pixels, print.grey.begin());
    return print;
}

} // namespace headroom
