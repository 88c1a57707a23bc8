#include "engine/commands/export/companion_folder.h"

#include "engine/core/version.h"
#include "engine/system/files.h"
#include "engine/text/json.h"

#include <QFile>

#include <set>

namespace headroom {
namespace {

constexpr int descriptionVersion = 1;
constexpr const char* descriptionName = "description.json";

/// A sample from the resources. What stands between the lines "only for: X" and "end only" is left
/// out unless X is wanted. Such parts may be nested.
std::string sampleFor(const std::string& name, const std::set<std::string>& wanted)
{
    QFile resource(QString::fromStdString(":/samples/" + name));
    if (!resource.open(QIODevice::ReadOnly | QIODevice::Text))
        throw failure("this installation is missing the sample code file " + name, {},
                      "install Headroom again");
    const QByteArray opening = "only for: ";
    std::string text;
    for (std::vector<bool> keeping{true}; !resource.atEnd();) {
        const QByteArray line = resource.readLine();
        if (const qsizetype at = line.indexOf(opening); at >= 0)
            keeping.push_back(
                keeping.back() &&
                wanted.contains(line.mid(at + opening.size()).trimmed().toStdString()));
        else if (line.contains("end only"))
            keeping.pop_back();
        else if (keeping.back())
            text += line.toStdString();
    }
    return text;
}

std::map<std::string, std::string> samplesFor(const ExportedModel& exported)
{
    if (exported.request.format != ModelFormat::Onnx)
        return {};
    const std::set<std::string> wanted{nameOf(exported.model.task), exported.canvas ? "raw" : "",
                                       exported.model.view.isTiled() ? "tiles" : "",
                                       exported.model.mapping.levels ? "levels" : "",
                                       exported.model.mapping.bands ? "bands" : ""};
    std::map<std::string, std::string> samples;
    for (const auto& [name, ofSegmenter] : {std::pair("predict.py", "segment.py"),
                                            {"predict.cpp", "segment.cpp"},
                                            {"Predict.cs", "Segment.cs"}})
        samples[name] =
            sampleFor(exported.model.task == TaskKind::Semantic ? ofSegmenter : name, wanted);
    return samples;
}

Json descriptionOf(const ExportedModel& exported)
{
    const ModelDescription& model = exported.model;
    return {{"format_version", descriptionVersion},
            {"written_by", std::string("Headroom ") + productVersion()},
            {"file", exported.request.file.filename()},
            {"format", nameOf(exported.request.format)},
            {"raw", exported.request.raw},
            {"fp16", exported.request.fp16},
            {"threshold", *exported.request.threshold},
            {"model", model.name},
            {"task", nameOf(model.task)},
            {"names", model.classes},
            {"size", model.view.size},
            {"tile", model.view.tile.value_or(0)},
            {"pretrained_backbone", model.pretrainedBackbone},
            {"bands", model.mapping.bands.value_or(firstBands)},
            {"levels", model.mapping.levels ? Json{{"black", model.mapping.levels->black},
                                                   {"white", model.mapping.levels->white}}
                                            : Json()}};
}

} // namespace

CompanionFolder::CompanionFolder(Path folder) : m_folder(std::move(folder))
{
    if (fs::exists(m_folder) && !fs::is_directory(m_folder))
        throw badInput("this file has the name that the export needs for its folder", m_folder,
                       "choose another name");
    if (const Path file = m_folder / descriptionName; fs::exists(file)) {
        const Json json = readJson(file);
        readingJson(file, [&] {
            requireKnownVersion(json.at("format_version").get<int>(), descriptionVersion, file);
            json.at("sha256").get_to(m_digests);
        });
    }
}

bool CompanionFolder::mayReplace(const Path& file) const
{
    if (!fs::exists(file))
        return true;
    const auto known = m_digests.find(toUtf8(file.filename()));
    return fs::is_regular_file(file) &&
           (fs::is_empty(file) ||
            (known != m_digests.end() && known->second == sha256OfFile(file)));
}

void CompanionFolder::write(const ExportedModel& exported, const std::string& card,
                            const Monitor& monitor) const
{
    Json description = descriptionOf(exported);
    Json& digests = description["sha256"];
    digests[toUtf8(exported.request.file.filename())] = sha256OfFile(exported.request.file);

    std::map<std::string, std::string> texts = samplesFor(exported);
    texts["README.md"] = card;
    for (const auto& [name, text] : texts) {
        const Path file = m_folder / name;
        if (mayReplace(file)) {
            writeFile(file, text);
            digests[name] = sha256OfFile(file);
        } else {
            monitor.notice(toUtf8(file) + " has been edited, so it was not overwritten.");
        }
    }
    writeFile(m_folder / descriptionName, toText(description, 2) + '\n');
}

} // namespace headroom
