; Installs Headroom for one user. MakeInstaller.cmake defines VERSION, NAME, FILES and WORK.

; NSIS for Windows comes with 32-bit stubs only. Wine without 32-bit support needs the other kind.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
ManifestLongPathAware true

!include LogicLib.nsh
!include MUI2.nsh

!define REGISTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Headroom"
!define SHORTCUT "$SMPROGRAMS\Headroom.lnk"
!define WORKBENCH "$INSTDIR\bin\headroom-gui.exe"

Name Headroom
OutFile "${WORK}\${NAME}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Headroom"
InstallDirRegKey HKCU "${REGISTRY}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Headroom
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "Headroom Setup"
VIAddVersionKey LegalCopyright "GPL-3.0-or-later"

!define MUI_ICON "..\..\resources\icons\headroom.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "${WORKBENCH}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be opened for writing.
!macro RequireClosed PROGRAM
    ${DoWhile} ${FileExists} "$INSTDIR\bin\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\bin\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "Headroom is running. Stop any training, and close it." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

Section
    !insertmacro RequireClosed headroom.exe
    !insertmacro RequireClosed headroom-gui.exe
    ; An earlier release knows best which files are its own.
    ReadRegStr $0 HKCU "${REGISTRY}" InstallLocation
    ${If} $0 == $INSTDIR
        ExecWait '"$INSTDIR\Uninstall.exe" /S _?=$INSTDIR'
    ${EndIf}

    SetOutPath "$INSTDIR"
    File /r "${FILES}\*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    ; The working folder, where a project must not end up by default.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "${WORKBENCH}"

    WriteRegStr HKCU "${REGISTRY}" DisplayName Headroom
    WriteRegStr HKCU "${REGISTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${REGISTRY}" DisplayIcon "${WORKBENCH}"
    WriteRegStr HKCU "${REGISTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${REGISTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${REGISTRY}" NoModify 1
    WriteRegDWORD HKCU "${REGISTRY}" NoRepair 1

    ${If} ${FileExists} "$EXEDIR\${NAME}-cuda.zip"
        DetailPrint "Unpacking ${NAME}-cuda.zip, which takes a few minutes"
        nsExec::ExecToLog '"$INSTDIR\bin\headroom.exe" add-cuda "$EXEDIR\${NAME}-cuda.zip"'
        Pop $0
        ${If} $0 != 0
            MessageBox MB_ICONEXCLAMATION "The CUDA archive could not be unpacked, so Headroom will use the CPU. Try again under Help > Diagnostics." /SD IDOK
        ${EndIf}
    ${EndIf}
SectionEnd

Section Uninstall
    !insertmacro RequireClosed headroom.exe
    !insertmacro RequireClosed headroom-gui.exe
    !include "${WORK}\removals.nsh"
    RMDir /r "$INSTDIR\cuda-${VERSION}"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "${SHORTCUT}"
    DeleteRegKey HKCU "${REGISTRY}"
SectionEnd
