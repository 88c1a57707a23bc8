<#
.SYNOPSIS
Sets up, builds and runs Headroom on Windows. run.cmd starts this under any execution policy.

.DESCRIPTION
(none), gui [PROJECT]  set up, build and open the workbench
build                  set up and build the programs into build\bin
test [CTEST FLAGS]     set up, build and run the tests
package                build into build\dist: the installer and the zip, or with --cuda the CUDA archive
gpu-check              check the CUDA back end on this machine's card

The build has CUDA if there is an NVIDIA driver; --cuda or --cpu before the command decides it by hand.
Dependencies go into $env:HEADROOM_CACHE (default: %LOCALAPPDATA%\cache\headroom).
#>
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

function Stop-WithMessage([string]$Message, [int]$Status = 1) {
    [Console]::Error.WriteLine("error: $Message")
    exit $Status
}

# PowerShell goes on after a program fails unless it is told otherwise.
function Invoke-Checked([string]$Program, [string[]]$Arguments) {
    & $Program @Arguments | Out-Host
    if ($LASTEXITCODE -ne 0) { Stop-WithMessage "$Program failed." $LASTEXITCODE }
}

function Enter-Msvc {
    # Torch's CMake files run nvcc, and that of CUDA 12.8 refuses any MSVC after 2022's.
    $versions, $wanted = if ($flavour -eq 'cuda') { '[17.0,18.0)', '2022' } else { '17.0', '2022 or later' }
    $otherwise = if ($flavour -eq 'cuda') { "`nA build with --cpu takes later versions too." }
    if ($env:VSCMD_ARG_TGT_ARCH -eq 'x64') {
        if ($flavour -eq 'cuda' -and [version]$env:VCToolsVersion -ge [version]'14.50') {
            Stop-WithMessage "CUDA refuses this prompt's MSVC; start from a plain prompt.$otherwise"
        }
        return
    }
    $vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
    $studio = if (Test-Path -LiteralPath $vswhere) {
        & $vswhere -latest -products * -version $versions -property installationPath `
            -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64
    }
    if (-not $studio) {
        Stop-WithMessage ("this build needs MSVC's Build Tools $wanted. This installs them, beside any others:`n" +
            '  winget install Microsoft.VisualStudio.2022.BuildTools --override ' +
            '"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"' + $otherwise)
    }
    & "$studio\Common7\Tools\Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation |
        Out-Null
}

function Find-PackageManager {
    $installed = Get-Command micromamba, mamba, conda -CommandType Application -ErrorAction Ignore
    if ($installed) { return @($installed)[0].Source }

    $fetched = "$env:HEADROOM_CACHE\bin\micromamba.exe"
    if (-not (Test-Path -LiteralPath $fetched)) {
        $url = 'https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-win-64.exe'
        $sha256 = '90085767d811e08a0fe240f7cb7a713915e1e5f24e3b0acfad9b37daa64c98fe'
        Write-Host 'Fetching micromamba'
        New-Item -ItemType Directory -Force (Split-Path $fetched) | Out-Null
        Invoke-WebRequest -UseBasicParsing $url -OutFile "$fetched.part"
        if ((Get-FileHash -LiteralPath "$fetched.part").Hash -ne $sha256) {
            Remove-Item -LiteralPath "$fetched.part"
            Stop-WithMessage "the download from $url has the wrong SHA-256."
        }
        Move-Item -LiteralPath "$fetched.part" $fetched
    }
    $fetched
}

# The prefix carries the file's hash, so checkouts that pin different versions do not disturb each other.
function Install-Environment([string]$Name) {
    $file = "$PSScriptRoot\installer\environments\$Name.yml"
    $hash = (Get-FileHash -LiteralPath $file).Hash.Substring(0, 10).ToLower()
    $prefix = "$env:HEADROOM_CACHE\environments\$Name-$hash"
    if (-not (Test-Path -LiteralPath "$prefix\.complete")) {
        $manager = Find-PackageManager
        Write-Host "Installing the $Name environment into $prefix"
        if (Test-Path -LiteralPath $prefix) { Remove-Item -LiteralPath $prefix -Recurse -Force }
        if (-not $env:MAMBA_ROOT_PREFIX) { $env:MAMBA_ROOT_PREFIX = "$env:HEADROOM_CACHE\mamba" }
        Invoke-Checked $manager @('env', 'create', '--yes', '--quiet', '--prefix', $prefix, '--file', $file)
        New-Item "$prefix\.complete" | Out-Null
    }
    $prefix
}

# Windows has no search path inside a program, so the libraries must lie beside it.
function Add-Libraries([string]$Prefix) {
    $bin = "$PSScriptRoot\build\bin"
    New-Item -ItemType Directory -Force $bin | Out-Null
    Get-ChildItem "$Prefix\*.dll", "$Prefix\Library\bin\*.dll" | Copy-Item -Destination $bin -Force
    $plugins = "$Prefix\Library\lib\qt6\plugins" -replace '\\', '/'
    [IO.File]::WriteAllText("$bin\qt.conf", "[Paths]`nPlugins = $plugins`n")
}

function Build-Target([string]$Target) {
    Enter-Msvc
    if (-not $env:HEADROOM_CACHE) { $env:HEADROOM_CACHE = "$env:LOCALAPPDATA\cache\headroom" }
    $prefix = Install-Environment "windows-$flavour"
    $env:HEADROOM_ENVIRONMENT = $prefix -replace '\\', '/'
    $env:PATH = "$prefix\Library\bin;$prefix;$prefix\NSIS;$env:PATH"

    $stamp = "$PSScriptRoot\build\.configured"
    $wanted = "$PSScriptRoot $prefix $env:VCToolsVersion"
    if (-not (Test-Path -LiteralPath $stamp) -or [IO.File]::ReadAllText($stamp) -ne $wanted) {
        Invoke-Checked cmake @('-S', $PSScriptRoot, '--preset', 'windows', '--fresh')
        Add-Libraries $prefix
        [IO.File]::WriteAllText($stamp, $wanted)
    }
    # A LibTorch file takes the compiler up to 2 GiB, so memory can be scarcer than cores.
    $freeKiB = (Get-CimInstance Win32_OperatingSystem).FreePhysicalMemory
    $jobs = [Math]::Max(1, [Math]::Min([Environment]::ProcessorCount, [int]($freeKiB / 2MB)))
    Invoke-Checked cmake @('--build', "$PSScriptRoot\build", '--parallel', $jobs, '--target', $Target)
}

$words = @($args)
$flavour = if (Test-Path -LiteralPath "$env:SystemRoot\System32\nvcuda.dll") { 'cuda' } else { 'cpu' }
if ($words -and $words[0] -in '--cuda', '--cpu') {
    $flavour = $words[0].Substring(2)
    $words = @($words | Select-Object -Skip 1)
}
# Lets the CUDA packages be installed where there is no driver, or an older one of CUDA 12.
$env:CONDA_OVERRIDE_CUDA = '12.8'

$command = if ($words) { $words[0] } else { 'gui' }
$rest = @($words | Select-Object -Skip 1)
switch ($command) {
    'gui' {
        Build-Target programs
        & "$PSScriptRoot\build\bin\headroom-gui.exe" @rest
    }
    'build' { Build-Target programs }
    'test' {
        if ($env:HEADROOM_DATA) { $env:HEADROOM_DATA = Convert-Path $env:HEADROOM_DATA }
        Build-Target all
        Push-Location -LiteralPath $PSScriptRoot
        try { Invoke-Checked ctest (@('--preset', 'windows') + $rest) } finally { Pop-Location }
    }
    'package' {
        Build-Target programs
        Invoke-Checked cpack @('--config', "$PSScriptRoot\build\CPackConfig.cmake")
    }
    'gpu-check' {
        $flavour = 'cuda'
        Build-Target gpu-check
    }
    { $_ -in 'help', '-h', '--help' } { Get-Help $PSCommandPath }
    default { Stop-WithMessage "there is no command '$command'; use gui, build, test, package or gpu-check." 2 }
}
