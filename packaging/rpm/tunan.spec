# For openEuler 20.03 and later. Build it with `make rpm`, or `rpmbuild -tb` on the release tarball.

# ISA-L makes installing a toolchain faster, but not every release of openEuler has it.
%bcond_with isal

%global _configure ../configure
%global _lto_cflags %{nil}
# The libraries under libexec are loaded into other programs, and are for tunan alone.
%global __provides_exclude_from ^%{_prefix}/libexec/tunan/

Name:           tunan
Version:        0.2.0
Release:        1%{?dist}
Summary:        Install toolchains, then build, optimise and debug with them
# The page of `tunan ui` bundles libraries under MIT.
License:        Apache-2.0 and MIT
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  aarch64 x86_64
Prefix:         %{_prefix}

BuildRequires:  capstone-devel
BuildRequires:  elfutils-devel
BuildRequires:  elfutils-libelf-devel
BuildRequires:  gcc
BuildRequires:  gettext
BuildRequires:  glib2-devel
BuildRequires:  glibc-devel
BuildRequires:  jansson-devel
BuildRequires:  libarchive-devel
BuildRequires:  libcurl-devel
BuildRequires:  libedit-devel
BuildRequires:  libmicrohttpd-devel
BuildRequires:  libpfm-devel
BuildRequires:  libzstd-devel
BuildRequires:  make
BuildRequires:  openssl-devel
BuildRequires:  pkgconfig
BuildRequires:  sqlite-devel
%if %{with isal}
BuildRequires:  libisal-devel
%endif

# What tunan runs, or opens only when it needs it, and so rpm cannot see.
Requires:       ca-certificates
Requires:       capstone
Requires:       coreutils
Requires:       findutils
Requires:       gzip
Requires:       libstdc++
Requires:       openssl
Requires:       tar
Recommends:     binutils
Recommends:     gcc
Recommends:     gdb
Recommends:     make
Recommends:     openssh-clients
Recommends:     rsync
Suggests:       ccache
Suggests:       gdb-gdbserver
Suggests:       iproute
Suggests:       java-devel
Suggests:       perf
Suggests:       python3

%description
tunan takes a Linux machine from no compiler to a measurably faster,
debuggable program. It installs verified toolchains, runs a project's own
build here or on another host, and applies AutoFDO, PGO, LTO and BOLT,
keeping only what it measures to be faster. It debugs one process, every rank
of an MPI job, or a GPU's kernels.

It needs no root and no performance counters.

%prep
%setup -q
find examples -name .gitignore -delete

%build
mkdir _build
cd _build
%configure %{!?with_isal:ac_cv_lib_isal_isal_read_gzip_header=no}
%make_build

%install
%make_install -C _build

%files
%license LICENSE
%doc *.md docs examples
%{_bindir}/tunan
%{_prefix}/libexec/tunan/
%{_datadir}/tunan/
%lang(zh_CN) %{_datadir}/locale/zh_CN/LC_MESSAGES/tunan.mo
%{_mandir}/man*/tunan*
%{_datadir}/bash-completion/
%{_datadir}/zsh/

%changelog
* Mon Jan 04 2027 tunan maintainers <maintainers@tunan.example> - 0.2.0-1
- New release. CHANGELOG.md has the changes and the upgrade steps.

* Sat Dec 26 2026 tunan maintainers <maintainers@tunan.example> - 0.1.0-1
- First release.
