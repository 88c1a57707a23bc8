#include "engine/imaging/inspector.h"

#include "engine/core/qt_strings.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_header.h"
#include "engine/system/files.h"
#include "engine/system/parallel.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <QFile>

#include <mutex>

namespace headroom {

namespace {

constexpr const char* cacheName = "images.cache";
constexpr quint32 cacheVersion = 2;

/// Larger images are decoded one at a time, so that many cores do not take many gigabytes.
constexpr std::int64_t mostPixelsInParallel = 50'000'000;

/// Decodes copies of one file only once. Thread-safe.
class Decoder {
public:
    /// `result` must stay where it is.
    void inspect(const Path& file, ImageInfo& result)
    try {
        if (std::error_code unknown; !fs::exists(file, unknown) && !unknown)
            throw badInput("this image is missing");
        std::string bytes = readImageBytes(file);
        const std::string digest =
            QCryptographicHash::hash(bytes, QCryptographicHash::Md5).toHex().toStdString();
        if (const ImageInfo* copy = find(digest)) {
            result = *copy;
            return;
        }
        const std::int64_t pixels = readHeader(bytes).stored.pixels();
        std::unique_lock alone(m_large, std::defer_lock);
        if (pixels == 0 || pixels > mostPixelsInParallel)
            alone.lock();
        const ImagePreview seen = decodePreview(std::move(bytes), file);
        result = {{},
                  seen.size,
                  seen.orientation,
                  seen.isCutShort,
                  seen.range,
                  fingerprintOf(digest, seen.rgb)};

        const std::scoped_lock lock(m_mutex);
        m_byDigest.emplace(digest, &result);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        result = {toProblem(error).message};
    }

private:
    const ImageInfo* find(const std::string& digest)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_byDigest.find(digest);
        return found == m_byDigest.end() ? nullptr : found->second;
    }

    std::mutex m_mutex;
    std::mutex m_large;
    std::unordered_map<std::string, const ImageInfo*> m_byDigest;
};

/// Names the stored fields once, for reading and for writing.
void forEachField(auto& entry, auto& hasRange, auto& range, const auto& field)
{
    auto& inspection = entry.inspection;
    field(entry.stamp.first, entry.stamp.second, inspection.size.width, inspection.size.height,
          inspection.orientation, inspection.isCutShort, hasRange, range.low, range.high,
          inspection.print.pixels, inspection.print.grey);
}

} // namespace

ImageInspector::ImageInspector(const Path& project)
{
    QFile file(project / cacheName);
    if (!file.open(QIODevice::ReadOnly))
        return;
    // The checksum stands in for checking each field.
    const QByteArray checksum = file.read(16);
    const QByteArray content = file.readAll();
    QDataStream input(content);
    quint32 version = 0;
    input >> version;
    if (version > cacheVersion ||
        checksum != QCryptographicHash::hash(content, QCryptographicHash::Md5))
        return;
    while (!input.atEnd() && input.status() == QDataStream::Ok) {
        QByteArray path;
        QByteArray digest;
        input >> path >> digest;
        Entry& entry = m_entries[pathFromUtf8(path.toStdString())];
        entry.inspection.print.digest = digest.toStdString();
        bool hasRange = false;
        ValueRange range;
        forEachField(entry, hasRange, range, [&input](auto&... fields) {
            (input.readRawData(reinterpret_cast<char*>(&fields), sizeof fields), ...);
        });
        if (hasRange)
            entry.inspection.range = range;
        // Version 1 has no hash of the pixels, but still tells what a file that is gone held.
        if (version == 1) {
            entry.stamp = {};
            entry.inspection.print.pixels = 0;
        }
    }
}

void ImageInspector::save(const Path& project) const
{
    if (!m_hasNews)
        return;
    QByteArray content;
    QDataStream output(&content, QIODevice::WriteOnly);
    output << cacheVersion;
    for (const auto& [path, entry] : m_entries) {
        if (entry.inspection.print.digest.empty())
            continue;
        output << QByteArray::fromStdString(toUtf8(path))
               << QByteArray::fromStdString(entry.inspection.print.digest);
        const bool hasRange = entry.inspection.range.has_value();
        const ValueRange range = entry.inspection.range.value_or(ValueRange());
        forEachField(entry, hasRange, range, [&output](const auto&... fields) {
            (output.writeRawData(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
        });
    }
    content.prepend(QCryptographicHash::hash(content, QCryptographicHash::Md5));
    try {
        writeFile(project / cacheName, std::string_view(content));
    } catch (const Error&) {
        return; // Without the cache, the images are only read again.
    }
}

void ImageInspector::inspect(std::vector<Path> files, const Monitor& monitor)
{
    std::erase_if(
        files, [this](const Path& file) { return std::exchange(m_entries[file].isCurrent, true); });
    Decoder decoder;

    forEachInParallel(files.size(), "Reading images", monitor, [&](std::size_t index) {
        Entry& entry = m_entries.at(files[index]);
        if (const auto stamp = stampOf(files[index]);
            entry.stamp != stamp || entry.inspection.print.digest.empty()) {
            decoder.inspect(files[index], entry.inspection);
            entry.stamp = stamp;
            if (entry.inspection.failure.empty())
                m_hasNews = true;
        }
    });
}

void ImageInspector::inspect(const Dataset& dataset, const Monitor& monitor)
{
    inspect(filesOf(dataset.images), monitor);
}

const ImageInfo* ImageInspector::remembered(const Path& file) const
{
    const auto found = m_entries.find(file);
    return found == m_entries.end() ? nullptr : &found->second.inspection;
}

std::string ImageInspector::faultOf(const Image& image) const
{
    const ImageInfo& now = of(image.file);
    return now.failure.empty() ? differenceFrom(image, now.size, now.print) : now.failure;
}

std::optional<Levels> ImageInspector::levelsFor(const std::vector<Image>& images) const
{
    std::optional<ValueRange> all;
    for (const Image& image : images) {
        if (const std::optional<ValueRange>& range = of(image.file).range)
            all = range->joined(all.value_or(*range));
    }
    return all ? std::optional(Levels::suiting(*all)) : std::nullopt;
}

} // namespace headroom
