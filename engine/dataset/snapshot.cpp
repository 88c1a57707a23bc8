#include "engine/dataset/snapshot.h"

#include "engine/dataset/dataset_json.h"
#include "engine/system/files.h"

#include <fstream>

namespace headroom {
namespace {

constexpr int formatVersion = 3;

Dataset read(const Path& file, bool withImages)
{
    requireFile(file);
    const Path folder = absolutePath(file).parent_path();
    std::ifstream input(file, std::ios::binary);
    const auto nextLine = [&] {
        std::string line;
        std::getline(input, line);
        return parseJson(line, file);
    };
    return readingJson(file, [&] {
        const Json header = nextLine();
        requireKnownVersion(header.at("version").get<int>(), formatVersion, file);
        Dataset dataset{
            header.at("classes").get<std::vector<ObjectClass>>(), {}, mappingIn(header)};
        for (int left = withImages ? header.at("images").get<int>() : 0; left > 0; --left) {
            Image& image = dataset.images.emplace_back(nextLine().get<Image>());
            image.file = (folder / image.file).lexically_normal();
        }
        return dataset;
    });
}

} // namespace

void writeSnapshot(const Path& file, const Dataset& dataset, const Path& base)
{
    const Path folder = absolutePath(file).parent_path();
    AtomicFile output(file);
    output.write(toText({{"version", formatVersion},
                         {"classes", dataset.classes},
                         {"levels", dataset.mapping.levels},
                         {"bands", dataset.mapping.bands},
                         {"images", dataset.images.size()}}) +
                 '\n');
    for (Image image : dataset.images) {
        if (isInside(folder, base) && isInside(image.file, base))
            image.file = image.file.lexically_relative(folder);
        output.write(toText(image) + '\n');
    }
    output.commit();
}

Dataset readSnapshot(const Path& file)
{
    return read(file, true);
}

std::vector<ObjectClass> readSnapshotClasses(const Path& file)
{
    return read(file, false).classes;
}

} // namespace headroom
