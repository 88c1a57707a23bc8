#pragma once

#include "ui/document/document.h"

#include <QComboBox>

namespace headroom::ui {

/// Chooses one of the project's trained runs. A new run is chosen as it appears.
class RunPicker : public QComboBox {
    Q_OBJECT

public:
    explicit RunPicker(Document& document, QWidget* parent = nullptr);

    std::optional<Path> run() const;

signals:
    void changed();

private:
    void refresh();

    Document& m_document;
    std::vector<Path> m_runs;
};

} // namespace headroom::ui
