#pragma once

#include "engine/formats/import.h"
#include "engine/formats/label_sets.h"
#include "engine/formats/recognition.h"

namespace headroom {

/// Turns what label files state into a sound dataset: finds and inspects the images, repairs or
/// drops faulty boxes, and settles the splits. All that it is given must outlive it.
class DatasetAssembler {
public:
    DatasetAssembler(const ImportSource& source, const ImageFinder& finder,
                     const ImportRequest& request, ImportWorkspace& workspace,
                     const Monitor& monitor)
        : m_source(source),
          m_finder(finder),
          m_request(request),
          m_workspace(workspace),
          m_monitor(monitor)
    {
    }

    void read(const FormatFiles& files);

    std::vector<LabelSet> labelSets() { return LabelSet::groupBatches(m_batches); }

    /// Of the batches with no reading, which explain why there is no label set.
    std::vector<Problem> failures() const;

    /// The set, if there is one, and the chosen images that it does not label.
    ImportedDataset assemble(const LabelSet* set);

private:
    Path locate(const ParsedImage& stated);
    Path extract(const ParsedImage& stated);
    void place(std::map<Path, ParsedLabels>& stated, const LabelFormat& format);
    std::vector<Problem> problemsAround(const LabelSet& set) const;
    void addLabelled(const LabelSet& set, ImportedDataset& imported);
    bool isDrawnCopy(const Path& image);
    void addUnlabelled(bool report, ImportedDataset& imported);
    std::vector<ClassList> classListsOf(const LabelSet& set);

    const ImportSource& m_source;
    const ImageFinder& m_finder;
    const ImportRequest& m_request;
    ImportWorkspace& m_workspace;
    const Monitor& m_monitor;
    ClassTable m_classes;
    std::deque<LabelBatch> m_batches;
    std::map<const LabelFormat*, ParsedLabels> m_shared;
    std::unordered_set<Path> m_contested; ///< Images that a label may mean, among others.
    std::unordered_set<Path> m_claimed;   ///< Images that are labelled, or were reported.
};

} // namespace headroom
