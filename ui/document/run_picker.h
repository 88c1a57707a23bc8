#pragma once

#include "ui/document/document.h"

#include <QComboBox>

namespace headroom::ui {

/// Chooses one of the project's trained runs. A new run is chosen as it appears.
class RunPicker : public QComboBox {
    Q_OBJECT

public:
    explicit RunPicker(Document& document, QWidget* parent = nullptr);

    /// Lists the quick model and `readyMadeModel()` after the runs.
    void offerUntrained();
    std::optional<Path> run() const;
    bool hasTrainedRun() const { return !m_runs.empty(); }

signals:
    void changed();

private:
    void refresh();
    void fill();

    Document& m_document;
    std::vector<Path> m_runs;
    bool m_offersUntrained = false;
};

} // namespace headroom::ui
