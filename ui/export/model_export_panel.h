#pragma once

#include "engine/commands/export/export_model.h"
#include "ui/document/document.h"

#include <QGroupBox>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QPushButton;

namespace headroom::ui {

class Banner;
class RunPicker;

/// Exports a run's model, and shows what its verification found.
class ModelExportPanel : public QGroupBox {
    Q_OBJECT

public:
    ModelExportPanel(Document& document, Banner& banner, QWidget* parent = nullptr);

private:
    QLayout* makeForm();
    void refresh();
    /// All but the file.
    ModelExportRequest request() const;
    void askForFile();
    void exportTo(const Path& file);
    void present(const ExportedModel& exported);
    void clearFindings();

    Document& m_document;
    Banner& m_banner;
    RunPicker* m_runs;
    QComboBox* m_kind;
    QLabel* m_explanation;
    QDoubleSpinBox* m_threshold;
    QCheckBox* m_half;
    QPushButton* m_export;
    QFormLayout* m_findings;
    BackgroundTask m_task;
};

} // namespace headroom::ui
