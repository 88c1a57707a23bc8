#pragma once

#include "engine/formats/import.h"
#include "engine/formats/label_sets.h"
#include "engine/formats/recognition.h"

namespace headroom {

/// Turns what label files state into a sound dataset: finds and inspects the images, repairs or
/// drops faulty boxes, and settles the splits. All that it is given must outlive it.
class Assembler {
public:
    Assembler(const Source& source, const ImageFinder& finder, Workspace& workspace,
              const Monitor& monitor)
        : m_source(source), m_finder(finder), m_workspace(workspace), m_monitor(monitor)
    {
    }

    void read(const FormatFiles& files);

    std::vector<LabelSet> labelSets() { return LabelSet::sortOut(m_batches); }

    /// Of the batches with no reading, which explain why there is no label set.
    std::vector<Problem> failures() const;

    /// The set, if there is one, and the chosen images that it does not label.
    Imported assemble(const LabelSet* set);

private:
    Path locate(const StatedImage& stated);
    Path extract(const StatedImage& stated);
    void place(StatedLabels& labels, LabelBatch& batch);
    std::vector<Problem> problemsAround(const LabelSet& set) const;
    void addLabelled(const LabelSet& set, Imported& imported);
    void addUnlabelled(bool report, Imported& imported);
    void renumberClasses(const std::vector<std::string>& declared, Imported& imported);

    const Source& m_source;
    const ImageFinder& m_finder;
    Workspace& m_workspace;
    const Monitor& m_monitor;
    ClassTable m_classes;
    std::deque<LabelBatch> m_batches;
    std::map<const LabelFormat*, StatedLabels> m_shared;
    std::unordered_set<Path> m_claimed; ///< Images that are labelled, or were reported.
};

} // namespace headroom
