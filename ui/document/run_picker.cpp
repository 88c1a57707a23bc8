#include "ui/document/run_picker.h"

#include "engine/catalogue/catalogue.h"
#include "engine/commands/prediction/quick_model.h"
#include "engine/commands/runs/runs.h"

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

void RunPicker::offerUntrained()
{
    m_offersUntrained = true;
    fill();
}

std::optional<Path> RunPicker::run() const
{
    if (currentIndex() < 0)
        return std::nullopt;
    const auto index = static_cast<std::size_t>(currentIndex());
    if (index < m_runs.size())
        return m_runs[index];
    return index == m_runs.size() ? quickModelName : readyMadeModel().name;
}

void RunPicker::refresh()
{
    if (std::vector<Path> runs = trainedRuns(m_document.folder()); runs != m_runs) {
        m_runs = std::move(runs);
        fill();
    }
}

void RunPicker::fill()
{
    clear();
    for (const Path& folder : m_runs)
        addItem(pathToQString(folder.filename()));
    if (m_offersUntrained)
        addItems({tr("Quick model"), tr("Everyday objects")});
    setCurrentIndex(0);
    setEnabled(count() > 0);
    emit changed();
}

} // namespace headroom::ui

#include "moc_run_picker.cpp"
