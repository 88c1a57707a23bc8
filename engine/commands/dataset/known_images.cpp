#include "engine/commands/dataset/known_images.h"

#include "engine/dataset/near_duplicates.h"

namespace headroom {
namespace {

/// Whether one is what an export or another tool has made of the other.
bool isSavedAgain(const Image& held, const ImageInfo& seen, const Image& image)
{
    constexpr int compressionNoise = 3;
    if (held.size != image.size || !held.fingerprint)
        return false;
    // An export has changed the levels or the bands of an unusual image.
    if (!seen.traits.isOrdinary)
        return clusterDuplicates(std::array{&held, &image}, DuplicateKind::Copies).back() == 0;
    return std::ranges::equal(
        held.fingerprint->grey, image.fingerprint->grey,
        [](int one, int other) { return std::abs(one - other) <= compressionNoise; });
}

/// Where the project has the imported images that lie elsewhere.
std::unordered_map<Path, Path> knownImagesAmong(const Dataset& imported, const Dataset& existing,
                                                bool areCorrections, ImageInspector& inspector,
                                                const Monitor& monitor)
{
    if (existing.images.empty())
        return {};
    std::unordered_set<Path> places;
    for (const Image& image : imported.images)
        places.insert(image.file);
    std::multimap<std::string, const Image*> byDigest;
    std::multimap<Path, const Image*> byStem;
    for (const Image& image : existing.images) {
        if (places.erase(image.file) == 0 && image.fingerprint) {
            byDigest.emplace(image.fingerprint->digest, &image);
            byStem.emplace(image.file.stem(), &image);
        }
    }

    std::unordered_map<Path, Path> known;
    std::unordered_set<const Image*> taken;
    const auto match = [&](const auto& index, const auto& keyOf, const auto& isSame) {
        for (const Image& image : imported.images) {
            auto [entry, last] = index.equal_range(keyOf(image));
            for (; entry != last && places.contains(image.file) && !known.contains(image.file);
                 ++entry) {
                const Image& held = *entry->second;
                if (taken.contains(&held))
                    continue;
                inspector.inspect(std::vector{held.file}, monitor);
                if (inspector.faultOf(held).empty() && isSame(held, image) &&
                    taken.insert(&held).second)
                    known[image.file] = held.file;
            }
        }
    };
    const auto digestOf = [](const Image& image) { return image.fingerprint->digest; };
    match(byDigest, digestOf, [](const Image& held, const Image& image) {
        return held.file.filename() == image.file.filename();
    });
    if (areCorrections) {
        match(byDigest, digestOf, [](const Image&, const Image&) { return true; });
        match(
            byStem, [](const Image& image) { return image.file.stem(); },
            [&](const Image& held, const Image& image) {
                return byStem.count(held.file.stem()) == 1 &&
                       isSavedAgain(held, inspector.of(held.file), image);
            });
    }
    return known;
}

void moveImages(const std::unordered_map<Path, Path>& known, const ImageInspector& inspector,
                ImportedDataset& imported)
{
    for (Image& image : imported.dataset.images) {
        const auto found = known.empty() ? known.end() : known.find(image.file);
        if (found == known.end())
            continue;
        if (auto frame = imported.otherFrames.extract(image.file))
            imported.otherFrames[found->second] = std::move(frame.mapped());
        if (imported.assumedEmpty.erase(image.file) > 0)
            imported.assumedEmpty.insert(found->second);
        image.file = found->second;
        image.fingerprint = inspector.of(image.file).print;
    }
    for (Problem& problem : imported.problems) {
        if (const auto found = known.find(problem.image); found != known.end())
            problem.image = found->second;
    }
}

} // namespace

void recogniseKnownImages(ImportedDataset& imported, const Dataset& existing, bool areCorrections,
                          ImageInspector& inspector, const Monitor& monitor)
{
    moveImages(knownImagesAmong(imported.dataset, existing, areCorrections, inspector, monitor),
               inspector, imported);
}

} // namespace headroom
