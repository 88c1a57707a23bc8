#include "tests/support/fixtures.h"

#include "engine/core/qt_strings.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/sample_images.h"
#include "engine/project/project.h"
#include "engine/system/files.h"

#include <QDir>
#include <QTemporaryDir>

#include <format>

namespace headroom::test {

Scratch::Scratch()
{
    QTemporaryDir folder(QDir::temp().filePath("headroom prüfung-XXXXXX"));
    folder.setAutoRemove(false);
    m_path = fs::canonical(toPath(folder.path()));
}

Scratch::~Scratch()
{
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

Path Scratch::write(std::string_view name, std::string_view content) const
{
    Path file = *this / name;
    createFolder(file.parent_path());
    writeFile(file, content);
    return file;
}

Path Scratch::writeImage(std::string_view name, Size size) const
{
    Path file = write(name, "");
    headroom::writeImage(file, cv::Mat(size.height, size.width, CV_8UC3, cv::Scalar(200, 100, 50)));
    return file;
}

Dataset smallDataset(const Scratch& scratch, int trainImages, int valImages)
{
    createFolder(scratch / "images");
    Dataset dataset{sampleClasses()};
    for (int index = 0; index < trainImages + valImages; ++index) {
        SampleScene scene = drawSampleScene(index);
        const Image image{.id = index + 1,
                          .file = scratch / std::format("images/{}.png", index),
                          .size = scaled(sizeOf(scene.rgb), 0.25),
                          .split = index < trainImages ? Split::Train : Split::Val,
                          .labelled = true};
        writeImage(image.file, resized(scene.rgb, image.size));
        for (Annotation& annotation : scene.annotations)
            annotation.shape.box =
                Transform::resizing(sizeOf(scene.rgb), image.size)(annotation.shape.box);
        dataset.images.emplace_back(image).annotations = scene.annotations;
    }
    return dataset;
}

Path smallProject(const Scratch& scratch, int trainImages, int valImages)
{
    Project::openOrCreate(scratch / "project").add(smallDataset(scratch, trainImages, valImages));
    return scratch / "project";
}

std::optional<Error> errorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

std::string refusalOf(const std::function<void()>& action)
{
    const std::optional<Error> error = errorOf(action);
    if (!error)
        return "(no error)";
    return error->kind() == Error::Kind::BadInput ? error->what() : "(another kind of error)";
}

} // namespace headroom::test
