#include "engine/system/derived_files.h"

#include "engine/core/version.h"
#include "engine/system/files.h"

#include <QCryptographicHash>

#include <map>

namespace headroom {

Path DerivedFiles::pathFor(std::string_view ingredients) const
{
    const QByteArray digest = QCryptographicHash::hash(productVersion() + std::string(ingredients),
                                                       QCryptographicHash::Sha256);
    return cacheFolder() / folder / (digest.first(16).toHex().toStdString() + extension);
}

bool DerivedFiles::reuse(const Path& file)
{
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return fs::exists(file, ignored);
}

void DerivedFiles::makeRoom() const
{
    createFolder(cacheFolder() / folder);
    // Another program may be removing or using the same files.
    std::error_code ignored;
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newestFirst;
    for (const fs::directory_entry& entry : fs::directory_iterator(cacheFolder() / folder))
        newestFirst.emplace(entry.last_write_time(ignored), entry);
    for (Bytes kept = 0; const auto& [time, entry] : newestFirst) {
        kept += std::max<Bytes>(static_cast<Bytes>(entry.file_size(ignored)), 0);
        if (kept > capacity)
            fs::remove(entry, ignored);
    }
}

} // namespace headroom
