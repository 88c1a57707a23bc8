#pragma once

#include "engine/options/option.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace headroom::ui {

class SettingsForm;

/// The settings as a form and as YAML, which stay in step, under a choice of presets.
class SettingsEditor : public QWidget {
    Q_OBJECT

public:
    explicit SettingsEditor(QWidget* parent = nullptr);

    SettingsForm& form() const { return *m_form; }
    /// Empty while either view holds something that is not valid.
    std::optional<Settings> settings() const;
    void change(const Overrides& overrides);

signals:
    void changed();

private:
    QWidget* makePresets();
    void readYaml();
    void writeYaml();

    SettingsForm* m_form;
    QPlainTextEdit* m_yaml;
    QLabel* m_complaint;
    bool m_isCopying = false;
};

} // namespace headroom::ui
