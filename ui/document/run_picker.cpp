#include "ui/document/run_picker.h"

#include "engine/commands/runs.h"

namespace headroom::ui {

RunPicker::RunPicker(Document& document, QWidget* parent) : QComboBox(parent), m_document(document)
{
    setAccessibleName(tr("Run"));
    setPlaceholderText(tr("No trained run yet"));
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(14);
    setEnabled(false);
    connect(&document, &Document::opened, this, &RunPicker::refresh);
    connect(&document, &Document::runsChanged, this, &RunPicker::refresh);
    connect(this, &QComboBox::activated, this, &RunPicker::changed);
}

std::optional<Path> RunPicker::run() const
{
    return currentIndex() < 0 ? std::nullopt
                              : std::optional(m_runs.at(static_cast<std::size_t>(currentIndex())));
}

void RunPicker::refresh()
{
    if (std::vector<Path> runs = trainedRuns(m_document.folder()); runs != m_runs) {
        m_runs = std::move(runs);
        clear();
        for (const Path& folder : m_runs)
            addItem(pathToQString(folder.filename()));
        setCurrentIndex(0);
        setEnabled(count() > 0);
        emit changed();
    }
}

} // namespace headroom::ui
