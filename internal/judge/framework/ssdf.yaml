# The IDs are NIST's. The summaries, and which evidence bears on a task, are dossier's own reading.
id: ssdf
title: NIST Secure Software Development Framework
edition: Version 1.1, SP 800-218, February 2022
controls:
  - id: PO.1.1
    summary: Security requirements for development infrastructure and processes are written down and kept current
    out_of_scope: true
  - id: PO.1.2
    summary: Security requirements for the software are written down and kept current
  - id: PO.1.3
    summary: Suppliers of components are told the requirements
    out_of_scope: true
  - id: PO.2.1
    summary: Roles and responsibilities cover the whole life cycle
    out_of_scope: true
  - id: PO.2.2
    summary: People are trained for their roles
    out_of_scope: true
  - id: PO.2.3
    summary: Management commits to secure development
    out_of_scope: true
  - id: PO.3.1
    summary: The tools of each toolchain are specified
    out_of_scope: true
  - id: PO.3.2
    summary: Toolchains are deployed, run and maintained securely
  - id: PO.3.3
    summary: Tools leave artifacts of the practices that they support
    evidence: [receipts, sbom, scan, analysis, provenance, tests]
  - id: PO.4.1
    summary: Security checks have criteria, which are tracked
    evidence: [scan, analysis]
  - id: PO.4.2
    summary: The data for those criteria is gathered and kept safe
    evidence: [scan, analysis]
    caveat: The record shows the gathering, for this release only.
  - id: PO.5.1
    summary: Development environments are separated and protected
    out_of_scope: true
  - id: PO.5.2
    summary: Developers' machines are hardened
    out_of_scope: true
  - id: PS.1.1
    summary: Code is stored with access for those who need it alone
  - id: PS.2.1
    summary: Acquirers can check the integrity of a release
    evidence: [checksums, signature]
    caveat: The record does not show that these reach acquirers.
  - id: PS.3.1
    summary: Each release is archived with its supporting data
    evidence: [checksums, signature, provenance]
    caveat: The record does not show that anything is kept.
  - id: PS.3.2
    summary: The provenance of each release's components is collected and shared
    evidence: [sbom, provenance]
    caveat: The record does not show that it is complete, or shared.
  - id: PW.1.1
    summary: Risk is assessed by modelling threats
  - id: PW.1.2
    summary: Security requirements, risks and design decisions are tracked
  - id: PW.1.3
    summary: Standard security features are used in place of home-made ones
  - id: PW.2.1
    summary: The design is reviewed independently against requirements and risks
  - id: PW.4.1
    summary: Third-party components are well secured when acquired, and maintained
    evidence: [sbom+clean]
    caveat: The record does not show how they were chosen.
  - id: PW.4.2
    summary: Shared in-house components are developed securely
    evidence: [component]
    caveat: A component's record shows only what its own campaign asks.
  - id: PW.4.4
    summary: Third-party components are checked against requirements throughout their life
    evidence: [scan, licenses]
    caveat: The record shows one check, at one time.
  - id: PW.5.1
    summary: Secure coding practices are followed
    evidence: [analysis]
    caveat: An analyser sees only what its rules look for.
  - id: PW.6.1
    summary: Build tools offer features that make executables more secure
  - id: PW.6.2
    summary: Those features are chosen, configured and used consistently
  - id: PW.7.1
    summary: It is decided whether code is reviewed, analysed or both
    evidence: [analysis]
  - id: PW.7.2
    summary: Code is reviewed or analysed, and what is found is recorded and triaged
    evidence: [analysis]
    caveat: An analyser sees only what its rules look for.
  - id: PW.8.1
    summary: It is decided whether and how executable code is tested
    evidence: [tests]
    caveat: A result file does not say whether its tests are of security, which is what is meant.
  - id: PW.8.2
    summary: Tests are designed and run, and their results recorded
    evidence: [tests]
    caveat: A result file does not say whether its tests are of security, which is what is meant.
  - id: PW.9.1
    summary: Secure default settings are defined
  - id: PW.9.2
    summary: Those defaults are implemented and documented
  - id: RV.1.1
    summary: Reports of vulnerabilities in the software and its components are gathered and looked into
    evidence: [scan]
    caveat: The record shows public advisories at one time, and no reports from users.
  - id: RV.1.2
    summary: The code is reviewed, analysed or tested for undetected vulnerabilities
    evidence: [analysis]
    caveat: An analyser sees only what its rules look for.
  - id: RV.1.3
    summary: A policy covers the disclosure and remediation of vulnerabilities
    out_of_scope: true
  - id: RV.2.1
    summary: Each vulnerability is analysed for its risk
    evidence: [scan+vex]
    caveat: The record does not show that each one was.
  - id: RV.2.2
    summary: Responses to vulnerabilities are planned and carried out
    evidence: [scan+vex]
    caveat: The record does not show that each one has a response.
  - id: RV.3.1
    summary: Root causes of vulnerabilities are found
    out_of_scope: true
  - id: RV.3.2
    summary: Root causes are studied over time for patterns
    out_of_scope: true
  - id: RV.3.3
    summary: The software is searched for similar vulnerabilities
    out_of_scope: true
  - id: RV.3.4
    summary: The process is changed so that root causes do not recur
    out_of_scope: true
