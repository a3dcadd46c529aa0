# rpmbuild -tb lanai-0.4.0.tar.gz, or make rpm. --without check leaves out the tests.
%bcond_without check
%global spooldir %{_localstatedir}/spool/maui
%{!?_unitdir: %global _unitdir /usr/lib/systemd/system}

Name:           lanai
Version:        0.4.0
Release:        1%{?dist}
Summary:        Batch scheduler that takes the place of Maui
License:        LicenseRef-Not-Yet-Chosen
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc-c++ >= 12, make, systemd-rpm-macros
BuildRequires:  pkgconfig(CLI11) >= 2, pkgconfig(fmt) >= 9, pkgconfig(libcurl), pkgconfig(libmariadb)
BuildRequires:  pkgconfig(libmicrohttpd) >= 0.9.74, pkgconfig(libpcre2-8), pkgconfig(libsystemd), pkgconfig(munge)
BuildRequires:  pkgconfig(muparser), pkgconfig(nettle), pkgconfig(pugixml), pkgconfig(spdlog)
BuildRequires:  pkgconfig(libical), pkgconfig(RapidJSON), pkgconfig(sqlite3) >= 3.35, pkgconfig(zlib)
%if %{with check}
BuildRequires:  libfaketime, patch, pkgconfig(gmock_main), pkgconfig(nlohmann_json) >= 3.11, python3, rapidcheck-devel
%endif
Conflicts:      maui

%description
Lanai schedules the jobs of TORQUE, OpenPBS or Grid Engine. It reads Maui's
maui.cfg, imports its saved state, answers its commands, and tells each user
why their job is not running.

The daemon is not started until it is enabled. lanai-demo runs it on a
simulated cluster.

%prep
%setup -q

%build
%configure --with-spooldir=%{spooldir} --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install unitdir=%{_unitdir}
install -D -m 644 etc/maui.cfg %{buildroot}%{spooldir}/maui.cfg

%check
%if %{with check}
%make_build check
%endif

%post
%{?systemd_post:%systemd_post lanai.service}

%preun
%{?systemd_preun:%systemd_preun lanai.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart lanai.service}

%files
%{_bindir}/*
%{_sbindir}/*
%{_libexecdir}/%{name}
%{_datadir}/%{name}
%{_datadir}/bash-completion/completions/*
%{_mandir}/man[18]/*
%{_unitdir}/lanai.service
%doc %{_docdir}/%{name}
%dir %{spooldir}
%config(noreplace) %{spooldir}/maui.cfg
